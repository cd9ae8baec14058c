"""What is being optimised: the problem, its ranking of groups, and the score of an outcome."""

DEFAULT_LEVELS = 10  # steps of effort that a location may get, where no maximum is given
