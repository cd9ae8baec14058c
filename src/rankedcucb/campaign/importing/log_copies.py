"""Knowing a log that has been recorded before."""

import numpy as np

from ...errors import InputError
from ...files.facts import kinds_of
from ..storage.imports import Import
from ..totals.dated import overlapping, summed
from .receipt import files_of


def earlier_copy(new: Import, totals: np.ndarray, imports: list[Import]) -> Import | None:
    """The import that was this very file. Another team's may have equal rows, and be added."""
    for held in reversed(imports):
        same_file = held.text == new.text or held.files == new.files
        if (
            held.digest == new.digest
            and _same_kinds(held, totals)
            and (same_file or new.mode != "add")
        ):
            return held
        if new.mode == "add" and (held.text, held.first) == (new.text, new.first):
            raise InputError(
                f"{files_of(new)} came before, as import {held.number}, and --add would count its "
                "effort twice. To read other columns of it, say --replace.",
                "add",
            )
    return None


def _same_kinds(held: Import, totals: np.ndarray) -> bool:
    """Do its finds divide among kinds as these `summed` rows do? Format 1 kept no kinds."""
    if held.kinds not in ([], kinds_of(totals)):
        return False
    if len(held.kinds) < 2:
        return True
    theirs = summed(held.facts("log"))
    return all(np.array_equal(theirs[kind], totals[kind]) for kind in held.kinds)


def _was_replaced(earlier: Import, imports: list[Import]) -> bool:
    """Has a later import taken the place of any of its rows?"""
    later = [held for held in imports if held.number > earlier.number and held.mode == "replace"]
    corrections = [held.facts(n) for held in later for n in ("log", "restated") if held.has(n)]
    return any(overlapping(rows, earlier.facts("log")).any() for rows in corrections)


def changes_nothing(earlier: Import, new: Import, imports: list[Import]) -> bool:
    """A copy changes nothing, unless it is to replace rows, or its own have been replaced."""
    return new.mode == "add" or (new.mode == "plain" and not _was_replaced(earlier, imports))
