"""Ways to choose effort. Each has two verbs: `plan` and `observe`."""
