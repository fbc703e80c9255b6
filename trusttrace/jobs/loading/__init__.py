"""The steps from files to the changes that they make."""
