"""Tracks and events that are given with --replace, to take the place of a log."""

from collections.abc import Sequence

import numpy as np

from ...errors import InputError, amount
from ...files.facts import all_finds
from ..storage.imports import Import
from ..storage.state import State
from ..totals.dated import distinct_spans, during, overlapping, span_text, summed
from ..totals.logs import standing_rows
from ..totals.totals import as_records, effort_of
from ..totals.work import NOTICEABLE

LOPSIDED = 2  # times an import's own effort, from which it is no account of a longer period


def restated(travel: np.ndarray, found: np.ndarray, with_events: bool) -> np.ndarray:
    """Where an import's own `travel` and finds speak in place of any log, and of which amounts."""
    went = travel[travel["walked"] + travel["driven"] > NOTICEABLE]
    searched = as_records(went, 0, 0 if with_events else np.nan)
    return summed(np.r_[searched, as_records(found, finds=0)])


def refuse_to_replace(
    new: Import, state: State, imports: Sequence[Import], travel: np.ndarray
) -> None:
    """Where --replace would drop far more than the files restate, or miss what they do."""
    log, rows = state.totals.log, new.facts("restated")
    long = log[(log["last"] > log["first"]) & overlapping(log, rows[np.isfinite(rows["effort"])])]
    for first, last in distinct_spans(long)[0]:
        dropped = np.nansum(long["effort"][_of_span(long, first, last)])
        own = effort_of(travel[during(travel, first, last)], state.settings).sum()
        if dropped > LOPSIDED * own:
            raise InputError(
                f"A log gives totals for {span_text(first, last)}. --replace would drop "
                f"{amount(dropped)} of its effort, for {amount(own)} in these tracks. Give all of "
                "that period's tracks together, or correct the log.",
                "replace",
            )
    for held in (held for held in imports if held.has("marks")):
        old = held.facts("log")
        if np.isin(old["location"][np.isin(old["first"], rows["first"])], state.retired).any():
            raise InputError(
                f"Import {held.number} has totals for these days from release 0.1.0, at locations "
                f"since retired, which --replace cannot reach. Withdraw {held.number}, and then "
                "record all of its files again.",
                "replace",
            )


def refuse_to_replace_finds(new: Import, log: np.ndarray, found: np.ndarray) -> None:
    """A few days' events, with no tracks, are no account of a period for which a log has totals."""
    rows = new.facts("restated")
    long = log[(log["last"] > log["first"]) & ~overlapping(log, rows[np.isfinite(rows["effort"])])]
    for first, last in distinct_spans(long)[0]:
        totals = long[_of_span(long, first, last)]
        left, _ = standing_rows([new], totals, totals[:0])
        dropped = np.nansum(all_finds(totals)) - np.nansum(all_finds(left))
        own = found["count"][during(found, first, last)].sum()
        if dropped > LOPSIDED * own:
            raise InputError(
                f"A log gives totals for {span_text(first, last)}. --replace would drop "
                f"{amount(dropped)} finds from them, for {amount(own)} in these events. Give all "
                "of that period's events together, or correct the log.",
                "replace",
            )


def _of_span(rows: np.ndarray, first: int, last: int) -> np.ndarray:
    return (rows["first"] == first) & (rows["last"] == last)
