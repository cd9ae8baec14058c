"""Maps, tracks and events. Everything here needs the gis extra."""

from ...errors import needs_extra

with needs_extra("gis", "Working with maps and tracks"):
    import pyproj  # noqa: F401
    import shapely  # noqa: F401
