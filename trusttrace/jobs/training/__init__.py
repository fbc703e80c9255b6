"""Learning from people's labels, and measuring the screen."""
