"""The multiple-choice knapsack: one level for each location, within a budget.

Three steps. `relax` finds the price of budget at which locations, each choosing alone, just fit.
`moves` collects the few changes to those choices that lose least at that price. `combine` searches
their combinations.

`values` is (locations, levels + 1), with -inf where a level is not allowed. `costs` has the same
shape, or one row for all locations, and never falls from one level to the next.
"""
