"""CLnet-6, its inputs, its training and the attack simulator."""
