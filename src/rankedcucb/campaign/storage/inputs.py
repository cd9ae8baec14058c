"""Remembering which files a campaign was fed, so that no output ever takes their place."""

import json
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from ...errors import InputError
from .opening import refuse_campaign
from .store import Store


def source_part(paths: Iterable[Path]) -> dict[str, bytes]:
    return {"sources": json.dumps([sign for path in paths for sign in _signs(path)]).encode()}


def check_output(path: Path, store: Store) -> None:
    refuse_campaign(path)
    fed = {sign for part in store.parts("sources").values() for sign in json.loads(part)}
    if path.is_file() and fed.intersection(_signs(path)):
        raise InputError(f"{path} is one of this campaign's inputs. Choose another name.", "out")


def _signs(path: Path) -> list[str]:
    """One sign outlives an edit, and the other a move. Neither gives away a path."""
    traits = (str(path.resolve()), f"{path.name}/{path.stat().st_size}")
    return [sha256(trait.encode(errors="replace")).hexdigest()[:16] for trait in traits]
