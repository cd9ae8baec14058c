"""From the records to a plan, and from a plan to files and comparisons."""
