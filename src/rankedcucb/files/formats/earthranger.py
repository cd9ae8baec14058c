"""EarthRanger's exports of events and of tracking data, and the tables that Ecoscope makes of them.

A header such as "fixtime (GMT+3:0)" gives the site's offset on the day of export.
"""

from .layout import Layout

LAYOUT = Layout(
    dates=("fixtime", "reported at"),
    tracks=(
        "patrol serial number", "patrol subject", "collar id", "subject id", "subject",
        "groupby col",
    ),
    ids=("report id", "serial number"),
    month_first=("fixtime",),
)  # fmt: skip
