"""The options of `record`, and the files of the ground. Each is declared here, and nowhere else."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from ...errors import InputError
from ...files.sources import Source, files_named
from ...options import by_field, declared, flag, option
from .. import readers
from ..storage.imports import MAX_GAP, MAX_SPEED

USES = {"log": "a log", "tracks": "tracks and events"}


@dataclass(frozen=True)
class RecordOptions:
    location: str | None = option(
        "Location", "The column of location ids.", kind="column", only="log", form="main"
    )
    effort: str | None = option(
        "Effort", "The column of effort.", kind="column", only="log", form="main"
    )
    match: list[str] = option(
        "Kinds of event that are finds",
        "The kinds of event that are finds: snare,camp, or COLUMN=snare, or all.",
        default=list,
        read=readers.texts,
        kind="texts",
        only="tracks",
        form="main",
    )
    finds: str | None = option(
        "Number found",
        "The column of numbers found, or of yes and no. A log may have one for each kind: "
        "snares,camps. Without it, an event is one find.",
        kind="column",
        form="main",
    )
    date: str | None = option("Date", "The column of dates.", kind="column", form="main")
    period: str | None = option(
        "Date or period",
        "One date or period for a whole log, or for tracks without times: 2026-03.",
    )
    no_finds: bool = flag(
        "There are no finds to give",
        "These tracks found nothing; or this log has only effort, and its finds come as events.",
        form="main",
    )
    track: str | None = option(
        "Column of patrols",
        "The column that tells one patrol's fixes from another's.",
        kind="column",
        only="tracks",
    )
    coords: str | None = option(
        "Columns of position",
        "The two columns of position, east first.",
        only="tracks",
    )
    crs: str | None = option(
        "Coordinate system",
        "The coordinate system, if positions are not in degrees: EPSG:32737.",
        only="tracks",
    )
    timezone: str | None = option(
        "Time zone of the file",
        "The time zone of the file's clock, if it is not the campaign's.",
        read=readers.zone,
    )
    max_gap: float = option(
        "Longest step (km)",
        "Drop steps longer than this many km. Default: 5.",
        default=MAX_GAP,
        read=readers.positive,
        only="tracks",
    )
    max_speed: float = option(
        "Fastest step (km/h)",
        "Drop steps faster than this many km/h. Default: 90.",
        default=MAX_SPEED,
        read=readers.positive,
        only="tracks",
    )
    drop_steps: bool = flag(
        "Drop such steps, although they are much of the tracks",
        "Drop the steps that are too long or too fast, although they are much of the tracks.",
        only="tracks",
    )
    skip_unknown: bool = flag(
        "Leave out rows at unknown locations",
        "Leave out rows at locations that the campaign does not have.",
        only="log",
    )
    complete: bool = flag(
        "Every visit is there, although all have finds",
        "Every visit or waypoint is in the file, although all of them have finds.",
    )
    trust_dates: bool = flag(
        "The dates are right, although they are unusual",
        "The dates are right, although they are in the future or far from the rest.",
    )
    untangled: bool = flag(
        "Each track is one device, although it jumps to and fro",
        "Each track is one device, although it jumps to and fro.",
        only="tracks",
    )
    replace: bool = flag(
        "Where it differs from what is held, the file corrects it",
        "Where the campaign holds something different, the file corrects it.",
    )
    add: bool = flag(
        "Where it differs from what is held, the file is further work",
        "Where the campaign holds something different, the file is further work.",
    )
    dry_run: bool = flag("Only look", "Say what would change, and change nothing.", form="own")

    @property
    def mode(self) -> Literal["plain", "add", "replace"]:
        return "replace" if self.replace else "add" if self.add else "plain"

    @property
    def limits(self) -> dict[str, float]:
        return {"max_gap": self.max_gap, "max_speed": self.max_speed}

    def chose_to_drop(self, limit: str) -> bool:
        """Whether the user has decided about the steps past one of the `limits`."""
        return self.drop_steps or self.limits[limit] != RecordOptions().limits[limit]

    @classmethod
    def read(cls, given: Mapping[str, Any], use: str) -> RecordOptions:
        """From text or plain values, for one of `USES`."""
        options, values = declared(cls), {}
        for name, value in by_field(cls, given, "an option of record").items():
            if value is False:
                continue
            if options[name].only not in ("", use):
                raise InputError(
                    f"--{name.replace('_', '-')} is for {USES[options[name].only]}. "
                    "Record logs and tracks one at a time."
                )
            values[name] = options[name].value(name, value)
        if values.get("replace") and values.get("add"):
            raise InputError("Give --replace or --add, but not both.", "replace")
        return cls(**values)


def _files(name: str, value: Any) -> list[str]:
    return [str(file) for file in (value if isinstance(value, list | tuple) else [value])]


@dataclass(frozen=True)
class GroundFiles:
    """Each is None if it is not given, and ["none"] to take it away."""

    posts: list[str] | None = option(
        "Posts",
        "A table or map of posts: post, lon, lat, patrols, hours (a day) and, if wanted, days. "
        "With posts, a plan is a set of routes.",
        read=_files,
    )
    elevation: list[str] | None = option(
        "Elevation", "A raster of heights, such as a GeoTIFF.", read=_files
    )
    barriers: list[str] | None = option(
        "Barriers",
        "Lakes, cliffs and rivers that cannot be crossed, except where a trail does.",
        read=_files,
        kind="texts",
    )
    trails: list[str] | None = option(
        "Trails", "Lines that are quicker to walk.", read=_files, kind="texts"
    )

    @classmethod
    def taken_from(cls, given: dict[str, Any]) -> GroundFiles:
        mine = {name: given.pop(name, None) for name in declared(cls)}
        return cls(**{name: _files(name, value) for name, value in mine.items() if value})

    def sources(self, name: str) -> list[Source]:
        texts = [text for text in getattr(self, name) or () if text.lower() != "none"]
        named = (Source.of("", text) for text in texts)
        return [replace(source, path=path) for source in named for path in files_named(source.path)]

    @property
    def given(self) -> list[str]:
        return [name for name in declared(GroundFiles) if getattr(self, name)]
