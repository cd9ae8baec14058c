"""The files that users mean, when they name a folder, a pattern, or a part of a file."""

import glob
import re
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from ..errors import InputError
from .formats import FORMATS, format_of

_SUFFIXES = {suffix for entry in FORMATS if entry.reads for suffix in entry.suffixes}
_WITH_PART = re.compile(rf"(.*?(?:{'|'.join(map(re.escape, _SUFFIXES))})):(.+)", re.IGNORECASE)
_NOTES = (".txt", ".json")  # In a folder, these are seldom records.


@dataclass(frozen=True)
class Source:
    """A layer, as in tiger=species.tif:tiger."""

    name: str
    """Empty, if it is to be named for its file or its bands."""
    path: Path
    part: str = ""
    """A band, a layer of the file, a field, or layer:field."""

    @classmethod
    def of(cls, name: str, file: str | PathLike[str]) -> Source:
        if match := _WITH_PART.fullmatch(str(file)):
            return cls(name.strip(), Path(match[1]), match[2].strip())
        return cls(name.strip(), Path(file))


def read_sources(layers: Any) -> list[Source]:
    """From a mapping of names to files, or from texts as --layer takes them."""
    if isinstance(layers, Mapping):
        return [Source.of(name, file) for name, file in layers.items()]
    sources = []
    for text in map(str, _listed(layers)):
        name, mark, file = text.partition("=")
        named = mark and not Source.of("", text).path.exists()
        sources.append(Source.of(name, file) if named else Source.of("", text))
    return sources


def read_fill(fill: Any) -> dict[str, Any]:
    if isinstance(fill, Mapping):
        return dict(fill)
    pairs = {name.strip(): value for name, _, value in (t.partition("=") for t in _listed(fill))}
    if len(pairs) < len(_listed(fill)) or not all(pairs) or not all(pairs.values()):
        raise InputError("Write each --fill as name=value, with a name of its own.", "fill")
    return pairs


def files_named(name: str | PathLike[str]) -> list[Path]:
    """A file; those in a folder and below it; or those that fit a pattern, as Windows's shells
    leave that to the program."""
    path = Path(name)
    if path.is_dir():
        found = [
            file
            for file in path.rglob("*")
            if _may_hold_records(file) and not _is_hidden(file.relative_to(path))
        ]
        if not found:
            raise InputError(f"The folder {path} holds no GPX file, table or map.")
        return sorted(found)
    if path.exists() or not re.search(r"[*?]", str(path)):
        return [path]
    pattern = str(path).replace("[", "[[]")  # Brackets are common in names, and rare in patterns.
    pattern = re.sub(
        r"(?<=\.)\w+$", lambda end: "".join(f"[{c}{c.swapcase()}]" for c in end[0]), pattern
    )
    fitting = [Path(text) for text in sorted(glob.glob(pattern, recursive=True))]  # noqa: PTH207
    found = [file for file in fitting if file.suffix.lower() in _SUFFIXES and file.is_file()]
    if not (found := [file for file in found if not _is_hidden(Path(file.name))]):
        raise InputError(f"No GPX file, table or map fits {path}.")
    return found


def _may_hold_records(file: Path) -> bool:
    suffix = file.suffix.lower()
    readable = suffix in _SUFFIXES and format_of(file).reads != "raster"
    return readable and suffix not in _NOTES and file.is_file()


def _is_hidden(path: Path) -> bool:
    """Such as the files that macOS and Excel put beside others."""
    return any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)


def _listed(value: Any) -> list[Any]:
    return [value] if isinstance(value, str | PathLike) else list(value or ())
