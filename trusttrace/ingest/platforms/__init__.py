"""What each platform lets a requester download: a file for each, and `downloads` to read them all."""
