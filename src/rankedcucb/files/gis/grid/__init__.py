"""Cutting a park into cells, and summing up layers over cells or any other areas."""
