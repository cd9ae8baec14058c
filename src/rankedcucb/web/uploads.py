"""Uploaded files. A request names one only by the ticket that it was given."""

import re
import secrets
import shutil
from collections.abc import AsyncIterator
from pathlib import Path

from ..errors import InputError

MAX_FILE, MAX_HELD = 500_000_000, 2_000_000_000  # bytes


class Uploads:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files: dict[str, Path] = {}

    async def receive(self, name: str, announced: int, chunks: AsyncIterator[bytes]) -> str:
        """Keep a file in a folder of its own. Its name is kept only for messages and its format."""
        ticket, label = secrets.token_hex(8), re.sub(r"[^\w .()-]", "_", name)[-60:].strip(". ")
        room = min(MAX_FILE, MAX_HELD - sum(path.stat().st_size for path in self._files.values()))
        path = self._folder / ticket / (label or "upload")
        path.parent.mkdir()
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
            shutil.rmtree(path.parent)
            raise
        self._files[ticket] = path
        return ticket

    def paths(self, tickets: list[str] | None) -> list[Path]:
        if not set(tickets or ()) <= self._files.keys():
            raise InputError("That upload is no longer here. Choose the file again.")
        return [self._files[ticket] for ticket in tickets or ()]

    def discard(self, paths: list[Path]) -> None:
        """Exports hold rangers' names, so they go as soon as they have been used."""
        self._files = {ticket: path for ticket, path in self._files.items() if path not in paths}
        for path in paths:
            shutil.rmtree(path.parent, ignore_errors=True)
