"""Uploaded files. A request names one only by the ticket that it was given."""

import re
import secrets
from collections.abc import AsyncIterator, Iterable
from pathlib import Path

from ..errors import InputError
from ..files.formats.shapefile import PARTS

MAX_FILE, MAX_HELD = 500_000_000, 2_000_000_000  # bytes
BESIDE = (
    *PARTS[1:],
    ".sbn",
    ".sbx",
    ".qix",
    ".qmd",
    ".qpj",
    ".shp.xml",
    ".tif.xml",
    ".aux.xml",
    ".tfw",
    ".ovr",
    ".hdr",
    ".gri",
)
"""Files that only go with another."""


class Uploads:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files: dict[str, Path] = {}

    async def receive(
        self, name: str, announced: int, chunks: AsyncIterator[bytes], beside: str = ""
    ) -> str:
        """Keep a file: in the folder of the ticket `beside`, as a Shapefile's parts must be, or
        else in one of its own. Its name is kept only for messages and its format."""
        ticket, label = secrets.token_hex(8), re.sub(r"[^\w .()-]", "_", name)[-60:].strip(". ")
        room = min(MAX_FILE, MAX_HELD - sum(path.stat().st_size for path in self._files.values()))
        path = self._folder / ticket / (label or "upload")
        if beside in self._files and not self._files[beside].with_name(path.name).exists():
            path = self._files[beside].with_name(path.name)
        path.parent.mkdir(exist_ok=True)
        try:
            with path.open("wb") as file:
                async for chunk in chunks:
                    if max(announced, file.tell() + len(chunk)) > room:
                        raise InputError(
                            f"{label} is too large. The app takes {MAX_FILE / 1e6:,g} MB a file, "
                            f"and {MAX_HELD / 1e6:,g} MB at a time. Use the command line for more."
                        )
                    file.write(chunk)
        except BaseException:
            path.unlink(missing_ok=True)
            raise
        self._files[ticket] = path
        return ticket

    def files(self, tickets: Iterable[str] | None) -> dict[str, Path]:
        """By ticket, without those that only go with another."""
        tickets = list(tickets or ())
        if not set(tickets) <= self._files.keys():
            raise InputError("That file is no longer here. Choose it again.")
        chosen = {ticket: self._files[ticket] for ticket in tickets}
        found = {t: path for t, path in chosen.items() if not path.name.lower().endswith(BESIDE)}
        if tickets and not found:
            raise InputError(
                f"{self._files[tickets[0]].name} only goes with a map. Choose that too."
            )
        return found

    def paths(self, tickets: Iterable[str] | None) -> list[Path]:
        return list(self.files(tickets).values())

    def one(self, tickets: Iterable[str] | None, option: str) -> Path | None:
        if len(paths := self.paths(tickets)) > 1:
            raise InputError(f"Choose one file for --{option}, not {len(paths)}.", option)
        return paths[0] if paths else None

    def discard(self, tickets: Iterable[str]) -> None:
        """Exports hold rangers' names, so they go as soon as they have been used or replaced."""
        for ticket in set(tickets) & self._files.keys():
            self._files.pop(ticket).unlink(missing_ok=True)
