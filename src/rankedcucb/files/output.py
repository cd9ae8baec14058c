"""Writing files: whole or not at all, private to their owner, and with users' text kept as text."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ..errors import InputError, examples

Columns = Mapping[str, Sequence[Any]]
OWN_LAYERS = ("cells", "plan", "routes", "stops", "layer_styles")


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A place to write, which takes the name `path` only once the writing has gone well."""
    with whole_files([path]) as (draft,):
        yield draft


@contextmanager
def whole_files(paths: Sequence[Path]) -> Iterator[list[Path]]:
    """As `whole_file`, for files that are written all or none."""
    for path in paths:
        _check_free(path)
    with ExitStack() as folders:
        drafts = [folders.enter_context(_draft_of(path)) for path in paths]
        yield drafts
        for draft in drafts:
            _seal(draft)
        with ExitStack() as undo:
            for draft, path in zip(drafts, paths, strict=True):
                try:
                    if len(paths) > 1:
                        _set_aside(path, draft.with_name(f"old-{draft.name}"), undo)
                    draft.replace(path)
                except PermissionError:
                    raise _in_use(path) from None
            undo.pop_all()


def _check_free(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file in it.", "out")
    # A GIS would play its journal into the new file, and a spreadsheet would save over it.
    signs = f"{path.name}-wal", f"{path.name}-journal", f"~${path.name}", f".~lock.{path.name}#"
    if path.exists() and any(path.with_name(sign).exists() for sign in signs):
        raise _in_use(path)
    if path.suffix.lower() == ".gpkg" and path.exists():
        _refuse_other_layers(path)


def _refuse_other_layers(path: Path) -> None:
    """The whole file is replaced, and it may hold a park's other maps."""
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(path)) as db:
        layers = [name for (name,) in db.execute("SELECT table_name FROM gpkg_contents")]
        if others := [name for name in layers if name not in OWN_LAYERS]:
            raise InputError(
                f"{path} holds {examples(others)}, which would be lost. Choose another name.", "out"
            )


def _set_aside(path: Path, aside: Path, undo: ExitStack) -> None:
    if path.exists():
        path.replace(aside)
        undo.callback(aside.replace, path)
    else:
        undo.callback(path.unlink, missing_ok=True)


def _in_use(path: Path) -> InputError:
    return InputError(
        f"{path} is open in another program, or is protected. Close it, or choose another name.",
        "out",
    )


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """As `whole_file`, for a folder, which must be new or empty."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} is not empty. Choose a new folder.", "out")
    with _draft_of(path.resolve()) as draft:
        draft.mkdir(0o700)
        yield draft
        for file in filter(Path.is_file, draft.rglob("*")):
            _seal(file)
        if not path.exists():
            draft.replace(path)
            return
        for file in draft.iterdir():  # Someone may be standing in that folder, so it stays.
            file.replace(path / file.name)


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".writing-", dir=path.parent) as folder:
            yield Path(folder, path.name)
    except OSError as error:
        raise InputError(f"{path} could not be written: {error.strerror}.", "out") from None


def _seal(path: Path) -> None:
    path.chmod(0o600)
    with path.open("r+b") as file:
        os.fsync(file.fileno())
