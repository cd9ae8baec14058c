"""Maps, tracks and events. Everything here needs the gis extra."""

from importlib.util import find_spec

from ...errors import needs_extra

with needs_extra("gis", "Working with maps and tracks"):
    for name in ("pyproj", "shapely"):
        if find_spec(name) is None:
            raise ModuleNotFoundError(name=name)
