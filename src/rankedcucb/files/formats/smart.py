"""SMART's exports of observation queries, and of tracks.

A row is one observation, so a waypoint may repeat. `Waypoint ID` recurs, and identifies nothing.
"""

from .layout import Layout

LAYOUT = Layout(
    dates=("waypoint date",),
    clocks=("waypoint time",),
    tracks=("patrol id", "patrol leg id"),
    daily=("waypoint date",),  # Waypoints are far apart, and a patrol sleeps between its days.
)
LEAST_TIME_AS_HEIGHT = 1e11
"""A track's Z coordinate is the local clock, in milliseconds since 1970. No height is so large."""
