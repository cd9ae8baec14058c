"""What is being optimised: the problem, its ranking of groups, and the score of an outcome."""
