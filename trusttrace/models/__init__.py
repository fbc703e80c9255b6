"""What is learnt: the detector, the recommender, and the simulator that trains and tests them."""
