"""The tracks of an import: putting them in order, measuring them, and doubting them."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...errors import InputError, amount, plural
from ...files.facts import FIX
from ...files.gis.field_reader import FieldReader
from ...files.gis.fixes import FixReader
from ...files.units import PER_HOUR, unit_named
from ...rows import end_to_end, selected
from ...threads import each
from ...tracks.corrections import any_moved
from ...tracks.order import in_order, spread_ties
from ...tracks.points import KMH, bounds, cut
from ...tracks.tangles import tangled
from ...tracks.untimed import redrawn
from ..storage.imports import Import
from ..storage.state import State
from ..totals import derive
from ..totals.ground import Ground
from ..totals.steps import DRIVING, Account
from ..totals.totals import TRAVEL, Totals
from ..totals.travel import BLOCK, Travel, as_points
from .options import RecordOptions

MUCH = 0.4  # of the distance. A unit that is switched off on the road may lose a quarter.
NO_MARKS = np.empty(0, np.uint64)
UNITS = {"max_gap": "km", "max_speed": "km/h"}


class _Piece(NamedTuple):
    fixes: np.ndarray
    files: np.ndarray
    dropped: dict[str, int]


class NewTracks:
    def __init__(self, paths: list[Path], reader: FieldReader, options: RecordOptions) -> None:
        self._options, self._dropped, self._given = options, reader.dropped, bool(paths)
        self._reader = FixReader(reader, options.track.split(",") if options.track else [])
        parts = reader.each(paths, self._reader.read, needed=True)
        self.fixes = end_to_end([np.empty(0, FIX), *parts])
        position = {path: k for k, path in enumerate(paths)}
        self._file_of = np.array([position[path] for path in self._reader.files], np.int32)
        self.file_starts: list[int] = []
        self.own = np.empty(0, TRAVEL)
        """What they would give if nothing else were held."""
        self.account: list[str] = []
        self.mostly_new = False

    def put_in_order(self, ground: Ground) -> None:
        """Sort each track by time, and part those that share a name."""
        parts, files = self._ordered_parts(ground)
        self.file_starts = (np.flatnonzero(np.diff(np.concatenate(files))) + 1).tolist()
        self.fixes = self.fixes[:0].copy()  # Ten million of them take room.
        self.fixes = end_to_end(parts)
        ends = np.zeros(len(self.fixes) + 1, bool)
        ends[np.cumsum([len(part) for part in parts])] = True
        cut(self.fixes, ends[1:-1])
        if self._given and not len(self.fixes):
            raise InputError(f"The tracks have no usable step. {self._fixes_line(0)}", "tracks")

    def measure(self, new: Import, state: State, ground: Ground) -> None:
        """Measure them on their own, and refuse them if much would be lost."""
        if not new.has("fixes"):
            return
        if new.untimed and unit_named(state.settings.unit or "") in PER_HOUR:
            raise InputError(
                f"This campaign's effort is in {state.settings.unit}, and some of these tracks "
                "have no times. Export them with their times, or record a log.",
                "tracks",
            )
        alone = Travel([new], ground, NO_MARKS)
        self.own = alone.between(new.first - 1, new.last + 1)
        self.account = self._details(alone.account, new)
        self._refuse_losses(alone.account, " ".join(self.account))

    def among(
        self, new: Import, totals: Totals, imports: Sequence[Import], ground: Ground
    ) -> Totals:
        """The campaign's totals, with these tracks in them."""
        if not new.has("fixes"):
            return totals
        near = derive.within(imports, new.first - derive.REACH, new.last + derive.REACH)
        if not any(held.has("fixes") or held.has("marks") for held in near):
            after = uncorrected = derive.with_rows(totals, self.own)
        else:
            after = derive.with_travel(totals, [*imports, new], ground, new.first, new.last)
            uncorrected = after
        corrects = self._options.replace and any(held.has("fixes") for held in near)
        if corrects:
            self._refuse_if_moved(near, ground)
            _refuse_if_redrawn(new, near, ground)
            plain = replace(new, mode="plain")
            uncorrected = derive.with_travel(totals, [*imports, plain], ground, new.first, new.last)

        gain = min(max(_km(uncorrected.travel) - _km(totals.travel), 0), _km(self.own))
        news = f"Tracks: {gain:,.2f} km new, {_km(self.own) - gain:,.2f} km already held"
        if self._options.replace:
            news += f", corrected by {_km(after.travel) - _km(uncorrected.travel):+,.2f} km"
        self.account.insert(0, f"{news}.")
        if corrects:
            self.account.append(
                "--replace corrects a track only for the times that it covers. To remove a walk or "
                "a part of one, or to change its date, withdraw the import that brought it."
            )
        self.mostly_new = gain > _km(self.own) / 2
        return after

    def _ordered_parts(self, ground: Ground) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """Each has whole tracks, and numbers them in its own way. And the file of each fix."""
        fixes = self.fixes
        if (np.diff(fixes["track"]) < 0).any():
            fixes = fixes.take(np.argsort(fixes["track"], kind="stable"))
        untimed = fixes["days"] > 0
        parts, timed = [fixes.compress(untimed)], selected(fixes, ~untimed)
        files, edges = [self._file_of[parts[0]["track"]]], bounds(timed)
        blocks = np.unique(np.r_[edges[np.diff(edges // BLOCK, prepend=-1) > 0], len(timed)])
        pieces = [timed[start:end] for start, end in pairwise(blocks)]
        for piece in each(partial(self._ordered, ground=ground), pieces):
            parts.append(piece.fixes)
            files.append(piece.files)
            self._dropped.update(piece.dropped)
        return parts, files

    def _ordered(self, fixes: np.ndarray, ground: Ground) -> _Piece:
        points, limits = as_points(fixes, ground), self._options.limits
        points["source"] = np.arange(len(points))
        points["max_gap"], points["max_speed"] = 1000 * limits["max_gap"], KMH * limits["max_speed"]
        ordered = in_order(points)
        points = ordered.points
        fixes = fixes.take(points["source"])
        if len(points) and not self._options.untangled:
            spread_ties(points)
            if len(knots := tangled(points)):
                raise self._tangle(fixes[knots[0]])
        files, fixes["track"] = self._file_of[fixes["track"]], points["track"]
        dropped = {"repeats": ordered.repeats, "far in time from any other": ordered.strays}
        return _Piece(fixes, files, dropped)

    def _tangle(self, fix: np.void) -> InputError:
        when = datetime.fromtimestamp(0, UTC) + timedelta(seconds=float(fix["time"]))
        return InputError(
            f"{self._reader.files[fix['track']].name}: tracks are tangled. From "
            f"{when:%Y-%m-%d %H:%M}, one track jumps to and fro between places, as if several "
            "devices shared its name. Name the column that tells them apart with --track, or "
            "export each device on its own, with five decimals. If one device really went that "
            "way, say --untangled.",
            "track",
        )

    def _refuse_losses(self, account: Account, details: str) -> None:
        believed = _km(self.own) + account.outside
        if not _km(self.own):
            cause = "are all outside the park" if account.outside else "have no usable step"
            raise InputError(f"The tracks {cause}. {details}", "tracks")
        limit = max(account.km, key=account.km.__getitem__)
        much = account.believable > MUCH * (believed + account.believable)
        if much and not self._options.chose_to_drop(limit):
            flag = f"--{limit.replace('_', '-')}"
            raise InputError(
                f"Much of these tracks would be dropped. {details} If those steps were really "
                f"travelled, raise {flag}. If several patrols share a track, name their column "
                "with --track. To drop the steps all the same, say --drop-steps.",
                limit,
            )

    def _refuse_if_moved(self, near: Sequence[Import], ground: Ground) -> None:
        """A track that was recorded in the wrong place is another track, so none is replaced."""
        ours = _timed(self.fixes, ground)
        for held in near:
            if held.has("fixes") and any_moved(_timed(held.facts("fixes"), ground), ours):
                raise InputError(
                    f"One of these tracks replaces nothing: import {held.number} has one with the "
                    "same times, but in another place. If that one is wrong, withdraw "
                    f"{held.number}. If both are right, leave out --replace.",
                    "replace",
                )

    def _details(self, account: Account, new: Import) -> list[str]:
        walked, driven = (self.own[name].sum() for name in ("walked", "driven"))
        hours = self.own["hours_walked"].sum() + self.own["hours_driven"].sum()
        lost, used = sum(account.km.values()), walked + driven
        lines = [
            f"Distance: {used + account.outside + lost:,.2f} km in all: {used:,.2f} km used, "
            f"{account.outside:,.2f} km outside the park, {lost:,.2f} km dropped.",
            f"Used: {walked:,.2f} km walked and {driven:,.2f} km driven (over {DRIVING:g} km/h), "
            + (
                "with tracks that have no times taken as walked."
                if new.untimed
                else f"in {hours:,.1f} hours on the move."
            ),
        ]
        if dropped := [
            f"{km:,.2f} km in {plural(account.steps[limit], 'step')} over "
            f"{amount(getattr(new, limit))} {UNITS[limit]}"
            for limit, km in account.km.items()
            if km
        ]:
            lines.append(f"Dropped: {'; '.join(dropped)}.")
        return [*lines, self._fixes_line(account.spikes)]

    def _fixes_line(self, spikes: int) -> str:
        dropped = {**self._dropped, "spikes": spikes}
        parts = [f"{count:,} dropped as {why}" for why, count in dropped.items() if count]
        return f"Fixes: {', '.join([f'{len(self.fixes) - spikes:,} used', *parts])}."


def _refuse_if_redrawn(new: Import, near: Sequence[Import], ground: Ground) -> None:
    """Without times, nothing tells which part of a held line a correction is for."""
    others = [held for held in near if held.untimed]
    if not new.untimed or not others:
        return
    held, ours = (Travel(part, ground, NO_MARKS) for part in (others, [new]))
    if old := redrawn(held.untimed_lines(), ours.untimed_lines()):
        number = held.import_of[old.file].number
        raise InputError(
            f"A track with no times cannot be corrected with --replace, and import {number} has "
            f"another version of one of these. If that is wrong, withdraw {number}. If they are "
            "two walks, leave out --replace.",
            "replace",
        )


def _km(travel: np.ndarray) -> float:
    return float(travel["walked"].sum() + travel["driven"].sum())


def _timed(fixes: np.ndarray, ground: Ground) -> np.ndarray:
    return as_points(fixes[fixes["days"] == 0], ground)
