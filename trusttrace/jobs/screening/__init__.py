"""The steps of a screen that follow the assessment."""
