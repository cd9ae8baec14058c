"""One layer of a map file, as GDAL reads it, with its text as it was written."""

import json
import tempfile
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import InputError, examples, needs_extra
from ..dialect import Dialect
from ..encoding import likeliest, misread
from ..formats import format_of
from ..header import key
from ..sheets import check_size

with needs_extra("gis", "Reading maps"):
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

MAX_FEATURES = 2_000_000
BYTES = "ISO-8859-1"  # It gives a letter for each byte, so the bytes can be had back.
UNSTATED = (b"\0", b"W")  # as a .dbf file's code page: none, and that of whoever opens it
KML_OWN = ("altitudeMode", "tessellate", "extrude", "visibility", "drawOrder", "icon")


@dataclass(frozen=True, eq=False)
class Features:
    wkb: np.ndarray
    fields: dict[str, np.ndarray]
    crs: str | None
    encoding: str


def layer_names(path: Path) -> list[str]:
    with _layers(path, None) as layers:
        return list(layers)


def read_features(path: Path, dialect: Dialect) -> Features:
    with _layers(path, dialect.encoding) as layers:
        name = _chosen(path.name, list(layers), dialect.sheet)
        source, options = layers[name], {}
        if source.startswith("GeoJSON:"):
            options = {"DATE_AS_STRING": "YES"}  # Or an id such as 01-02-03 becomes a date.
        raw = BYTES if _is_unlabelled(Path(source), dialect) else None
        about = pyogrio.read_info(source, name, encoding=raw, **options)
        if about["features"] > MAX_FEATURES:
            raise InputError(
                f"{path.name} has {about['features']:,} shapes. The limit is {MAX_FEATURES:,}. "
                "Split it, or save points as CSV."
            )
        meta, numbers, wkb, values = pyogrio.raw.read(
            source, layer=name, encoding=raw, datetime_as_string=True, return_fids=True, **options
        )
        if options:
            _refuse_lost_features(path.name, Path(source.partition(":")[2]), len(wkb))
    fields, encoding = dict(zip(meta["fields"], values, strict=True)), "utf-8"
    if raw:
        fields, encoding = _decoded(path.name, fields, dialect.encoding)
    if about["driver"].endswith("KML"):
        fields = {name: values for name, values in fields.items() if name not in KML_OWN}
        if "id2" in fields:  # GDAL gives the name "id" to its own label for each placemark.
            fields["id"] = fields.pop("id2")
    numbered = about["fid_column"] or "fid"
    if {"id", key(numbered)}.isdisjoint(map(key, fields)):
        fields[numbered] = numbers
    return Features(wkb, fields, meta["crs"], encoding)


@contextmanager
def _layers(path: Path, encoding: str | None) -> Iterator[dict[str, str]]:
    """Each layer's name, and what GDAL opens for it."""
    check_size(path)
    if format_of(path).reads != "map":
        raise _no_map(path.name)
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # GDAL's remarks on what it has put right
            tempfile.TemporaryDirectory() as scratch,
        ):
            layers: dict[str, str] = {}
            for k, file in enumerate(format_of(path).module.sources(path, Path(scratch))):
                source = str(file)
                if format_of(file).name == "geojson":
                    source = f"GeoJSON:{_as_utf8(file, Path(scratch, f'{k}-json'), encoding)}"
                for name in (name for name, kind in pyogrio.list_layers(source) if kind):
                    if layers.setdefault(name, source) != source:
                        raise InputError(f'{path.name} has two maps called "{name}". Unpack it.')
            yield layers
    except UnicodeError:
        raise misread(path.name, "that it names") from None
    except DataSourceError, DataLayerError, zipfile.BadZipFile, NotImplementedError:
        raise InputError(
            f"{path.name} cannot be read as a map. It may be damaged; a Shapefile needs its .shx "
            "and .dbf files beside it."
        ) from None


def _as_utf8(path: Path, folder: Path, encoding: str | None) -> Path:
    with path.open("rb") as file:
        encoding = encoding or likeliest(file) or "utf-8"
    if encoding.startswith("utf-8"):
        return path
    folder.mkdir()
    try:
        (folder / path.name).write_text(path.read_text(encoding), "utf-8")
    except UnicodeError:
        raise misread(path.name, encoding) from None
    return folder / path.name


def _is_unlabelled(path: Path, dialect: Dialect) -> bool:
    """Is it a Shapefile whose own word on its encoding is missing, or is overruled?"""
    if path.suffix.lower() != ".shp":
        return False
    beside = {file.suffix.lower(): file for file in path.parent.iterdir() if file.stem == path.stem}
    if dialect.encoding or ".cpg" in beside or ".dbf" not in beside:
        return bool(dialect.encoding)
    with beside[".dbf"].open("rb") as file:
        return file.read(30)[29:] in UNSTATED


def _decoded(
    file: str, fields: dict[str, np.ndarray], encoding: str | None
) -> tuple[dict[str, np.ndarray], str]:
    def decoded(cell: Any) -> Any:
        return cell.encode(BYTES).decode(chosen) if isinstance(cell, str) else cell

    texts = {name: values for name, values in fields.items() if values.dtype == object}
    cells = chain(fields, *texts.values())
    chosen = encoding or likeliest(c.encode(BYTES) for c in cells if isinstance(c, str)) or "utf-8"
    try:
        texts = {name: np.array([*map(decoded, values)], object) for name, values in texts.items()}
        return {decoded(name): values for name, values in (fields | texts).items()}, chosen
    except UnicodeError:
        raise misread(file, chosen) from None


def _refuse_lost_features(file: str, path: Path, read: int) -> None:
    """GDAL passes over a malformed feature of GeoJSON without a word."""
    data = path.read_bytes()
    if data.count(b'"geometry"') > read:
        try:
            listed = json.loads(data).get("features", [])
        except ValueError:
            return
        if len(listed) > read:
            raise InputError(f'{file} has features whose "type" is not "Feature". Export it again.')


def _no_map(file: str) -> InputError:
    return InputError(
        f"{file} holds no map. Use GeoJSON, GeoPackage, KML or a Shapefile, zipped or not."
    )


def _chosen(file: str, names: list[str], wanted: str | None) -> str:
    if not names:
        raise _no_map(file)
    if len(names) == 1:
        return names[0]
    for name in names:
        if wanted is not None and key(name) == key(wanted):
            return name
    raise InputError(
        f"{file} has the layers {examples(names, 20)}. Choose one with --sheet; or, for a "
        f"--layer, as in {file}:{names[-1]} or {file}:{names[-1]}:FIELD.",
        "sheet",
    )
