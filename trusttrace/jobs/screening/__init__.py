"""The main job: giving everyone a verdict, and the history of its runs."""
