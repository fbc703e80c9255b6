"""What the answers say: the truth, who is good at what, who is not working, and who should work next."""
