"""Tables of fixes or events that people make themselves, or that a GIS writes."""

from .layout import Layout

LAYOUT = Layout(
    dates=(
        "timestamp", "datetime", "recorded at", "event time", "date", "day", "patrol date", "time",
        "patrol start date", "start date",
    ),
    clocks=(
        "time", "local time", "time local", "time of day", "gps time", "fix time", "event time",
        "observation time", "time utc", "utc time", "time gmt", "gmt time", "heure", "hora",
    ),
    tracks=(
        "patrol", "device id", "device", "track id", "track", "track name", "segment", "segment id",
        "track fid", "track seg id", "team", "ranger", "imei",
    ),
    ids=("event id", "observation id"),
)  # fmt: skip
