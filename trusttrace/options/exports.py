"""The options of the exports."""

MESSAGE = "This work did not pass our quality review. Please write to us if you think that this is a mistake."
"""What a rejected worker is told, unless the user has other words."""
