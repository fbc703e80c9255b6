"""What a screen stores: verdicts, rings and the record of the run."""
