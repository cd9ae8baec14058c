"""What the app holds between requests."""

import re
import secrets
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..campaign.campaign import Campaign
from ..campaign.importing.receipt import Receipt
from ..errors import InputError, Outdated
from ..report.wording import plain
from .uploads import Uploads

Form = dict[str, Any]
NO_CAMPAIGN = "none"
MOST_WAITING = 8  # previews that can still be confirmed


@dataclass(frozen=True)
class Waiting:
    """A change that was previewed."""

    version: str
    make: Callable[[], Receipt]


class Session:
    def __init__(self, path: Path, scratch: Path) -> None:
        self.own_path, self.scratch, self.uploads = path, scratch, Uploads(scratch)
        self.demo: Path | None = None
        """The demo's campaign, while that is open in place of the user's."""
        self._campaign: Campaign | None = None
        self._waiting: dict[str, Waiting] = {}
        self.cells: dict[tuple[Any, ...], Path] = {}
        """The grids that have been cut, by what they were cut from."""

    @property
    def path(self) -> Path:
        return self.demo or self.own_path

    @property
    def campaign(self) -> Campaign:
        if self._campaign is None or self._campaign.path != self.path:
            self._campaign = Campaign(self.path)
        return self._campaign

    @property
    def version(self) -> str:
        return self.campaign.version() if self.path.exists() else NO_CAMPAIGN

    @contextmanager
    def as_seen(self, version: str) -> Iterator[None]:
        """The campaign checks again within each transaction, as a command may run at any time."""
        if version != self.version:
            raise Outdated
        if version == NO_CAMPAIGN:
            yield
            return
        with self.campaign.as_seen(version):
            yield

    def offer(self, form: Form, receipt: Receipt, make: Callable[[], Receipt]) -> Form:
        """A preview, with the ticket by which just that change can be made, once."""
        ticket = secrets.token_hex(8)
        self._waiting = dict(list(self._waiting.items())[1 - MOST_WAITING :])
        self._waiting[ticket] = Waiting(form["version"], make)
        return self.shown(receipt) | {"ticket": ticket if receipt.changed else None}

    def confirm(self, ticket: str) -> Receipt:
        if (waiting := self._waiting.pop(ticket, None)) is None:
            raise Outdated("That preview has been used, or is too old")
        with self.as_seen(waiting.version):
            return waiting.make()

    def shown(self, receipt: Receipt) -> Form:
        lines = map(self.in_page_words, [receipt.summary, *receipt.notes])
        return {"lines": list(lines), "traces": receipt.traces}

    def in_page_words(self, message: str) -> str:
        return plain(re.sub(re.escape(str(self.scratch)) + r"[\\/]\w+[\\/]", "", message))

    @contextmanager
    def folder(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self.scratch) as name:
            yield Path(name)


def only(form: Form, names: Iterable[str]) -> Form:
    """Only declared options reach the campaign, and none of those is a path."""
    given = {name: form[name] for name in names if form.get(name) not in (None, "")}
    check_crs(given)
    return given


def check_crs(form: Form) -> None:
    """A free-form coordinate system can name files for the projection library to open."""
    if not re.fullmatch(r"(\w+:)?\w+", str(form.get("crs") or "none")):
        raise InputError(f'crs is "{form["crs"]}". Give a code such as EPSG:32737.', "crs")
