"""A log's rows at a location and date for which another log has something else."""

from collections.abc import Iterable

import numpy as np

from ...errors import InputError, amount, examples
from ...files.facts import ANY_KIND, all_finds, kind_in, kinds_of
from ...files.log import Log, kind_field
from ..storage.imports import Import
from ..storage.state import State
from ..totals.dated import overlapping, span_text
from .receipt import files_of


def refuse_other_kinds(log: Log, state: State) -> None:
    """A new kind where a held one has gone may be the same column under another name."""
    held = state.totals.log[overlapping(state.totals.log, log.rows)]
    recorded = {kind for kind in kinds_of(held) if np.isfinite(held[kind]).any()} - {ANY_KIND}
    new = set(kinds_of(log.rows)) - recorded - {ANY_KIND}
    gone = recorded - set(map(kind_field, log.table.names))
    if new and gone:
        ours, theirs = (examples(sorted(kind_in(k) for k in kinds)) for kinds in (gone, new))
        raise InputError(
            f"The campaign holds these visits with finds of {ours}, and {log.table.file} has "
            f"{theirs} instead. If they are one thing, give the column its old name. If they are "
            "another kind, found on the same visits, say --replace, which keeps both kinds. If "
            "the file is further work, say --add.",
            "replace",
        )


def refuse_log_clashes(clash: np.ndarray, state: State, imports: list[Import]) -> None:
    if not len(clash):
        return
    first = clash[:1]
    held = state.totals.log[overlapping(state.totals.log, first)]
    logs = [s for s in imports if s.has("log") and overlapping(first, s.facts("log")).any()]
    restating = max((k for k, source in enumerate(logs) if source.mode != "add"), default=0)
    sources = [f"import {source.number} ({files_of(source)})" for source in logs[restating:][-3:]]
    raise InputError(
        f"The campaign holds something different for {len(clash):,} of the file's locations and "
        f'dates. For example, at "{state.all_ids[first["location"][0]]}" it holds '
        f"{described(held)}, from {' and '.join(sources)}, and the file has {described(first)}. "
        "Use --replace to drop the effort there, and the finds of the file's kinds; or --add to "
        "add every row of the file, as further work. To correct or extend only one of several "
        "imports, withdraw it, and record its new file with --add.",
        "replace",
    )


def on_other_kinds(kinds: Iterable[str]) -> list[str]:
    """For finds that --replace has left where it put others. They may be the same, named apart."""
    if not (names := sorted(set(kinds))):
        return []
    return [
        f"Finds of {examples(names)} there still count, as another kind. If they are the same "
        "finds, undo this, and give the log's column the events' name."
    ]


def described(rows: np.ndarray) -> str:
    """What some rows of a log add up to."""
    amounts = {"effort": rows["effort"], "finds": all_finds(rows)}
    kinds = [kind for kind in kinds_of(rows) if kind != ANY_KIND or np.nansum(rows[kind])]
    if len(kinds) > 1:
        amounts = {"effort": rows["effort"]} | {kind_in(k) or "other finds": rows[k] for k in kinds}
    given = [f"{n} {amount(np.nansum(v))}" for n, v in amounts.items() if np.isfinite(v).any()]
    return f"{' and '.join(given)} for {span_text(rows['first'].min(), rows['last'].max())}"
