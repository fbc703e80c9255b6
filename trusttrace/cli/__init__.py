"""The command line. Commands import their job when they run, so that start-up stays quick."""
