"""A first look at uploaded files."""

from dataclasses import asdict

from ...files.dialect import Dialect
from ...files.formats import format_of
from ...files.ids import ID_NAMES
from ...files.preview import first_rows, table_in
from ...files.sources import Source
from ...options import as_typed
from ..session import Form, Session, only

READING = tuple(as_typed(Dialect))
FEW_AREAS = 3  # With no more, a map is taken for a boundary.


def columns(session: Session, form: Form) -> Form:
    """The names of some files' columns, and a few rows of the first."""
    crs, dialect = _reading(form)
    paths = session.uploads.paths(form["files"])
    tables = [table for path in paths[:8] if (table := table_in(path, crs, dialect))]
    if not tables:
        return {"names": [], "rows": []}
    first, is_map = tables[0], format_of(paths[0]).reads == "map"
    has_ids = any(name != "fid" for name in first.matching(ID_NAMES))
    return {
        "names": list(dict.fromkeys(name for table in tables for name in table.names)),
        "rows": first_rows(first, form.get("chosen", ())),
        "isMap": is_map,
        "isBoundary": is_map
        and (len(first.first_rows(FEW_AREAS + 1)) <= FEW_AREAS and not has_ids),
    }


def layers(session: Session, form: Form) -> Form:
    """A row for each band of a raster, and for each other file."""
    rows = []
    for ticket, path in session.uploads.files(form["files"]).items():
        row = {"ticket": ticket, "file": path.name, "name": path.stem, "part": "", "fields": []}
        if format_of(path).reads == "raster":
            from ...files.gis.grid.rasters import bands_of

            rows += [
                row | {"name": name, "part": str(band)} for name, band in bands_of(path).items()
            ]
        else:
            table = table_in(path, *_reading(form))
            rows.append(row | {"fields": [n for n in table.names if n != "fid"] if table else []})
    return {"rows": rows}


def posts(session: Session, form: Form) -> Form:
    from ...files.gis.ground.land import read_posts

    path = session.uploads.one(form["files"], "posts")
    return {"rows": [*map(asdict, read_posts(Source("", path), *_reading(form)))] if path else []}


def discard(session: Session, form: Form) -> Form:
    session.uploads.discard(form["files"])
    return {}


def _reading(form: Form) -> tuple[str | None, Dialect]:
    return only(form, ["crs"]).get("crs"), Dialect.taken_from(only(form, READING))
