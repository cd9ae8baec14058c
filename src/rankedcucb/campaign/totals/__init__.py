"""Totals, derived from the facts that imports hold, the map and the time zone."""
