"""The stored history of one park, and what can be done with it."""
