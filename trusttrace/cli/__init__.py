"""The command line. It shows the results of the API's verbs, and imports nothing heavy until one runs."""
