"""From values to plans: the knapsack, the rules on top of it, and the trade-off."""
