"""Random true histories, cut into files in many ways, always give the totals of a plain model."""

import json
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, timezone
from itertools import count, pairwise

import numpy as np
import pytest
import shapely
from pyproj import Geod, Transformer

import rankedcucb as rc
from rankedcucb.files.dates import date_of

EARTH, LOCAL = Geod(ellps="WGS84"), timezone(timedelta(hours=2))
TO_UTM = Transformer.from_crs(4326, 32636, always_xy=True).transform
LOGGED = {f"log{k}": shapely.box(30.5 + k / 100, 1, 30.51 + k / 100, 1.01) for k in range(2)}


@dataclass(frozen=True)
class Seen:
    """A fix; or, with a kind, an event."""

    patrol: int
    number: int
    time: datetime
    lon: float
    lat: float
    kind: str = ""
    count: int = 0

    def but(self, **changes):
        return Seen(**vars(self) | changes)


@dataclass
class Facts:
    fixes: list = field(default_factory=list)
    events: list = field(default_factory=list)
    log: dict = field(default_factory=dict)
    corrects_a_track: bool = False


def true_patrol(rng, patrol):
    """Two hours on foot or by motorbike, at any time of three days, midnight included."""
    # No patrol starts just as another's next fix is due, which would make them one.
    start = datetime(2025, 3, 30, tzinfo=UTC) + timedelta(minutes=45 * int(rng.integers(96)))
    heading = rng.uniform(0, 7) + rng.normal(0, 0.3, 60).cumsum()
    step = rng.choice([0.001, 0.0012, 0.004])
    xy = (
        [30, 1] + rng.uniform(0, 0.06, 2) + step * np.c_[np.cos(heading), np.sin(heading)].cumsum(0)
    )
    xy += [30.03, 1.03] - xy[30] + rng.uniform(-0.02, 0.02, 2)
    return [
        Seen(patrol, k, start + timedelta(minutes=2 * k), *at) for k, at in enumerate(xy.tolist())
    ]


def cells(rng):
    size, west, south = rng.uniform(0.01, 0.02), rng.uniform(29.97, 30), rng.uniform(0.97, 1)
    return LOGGED | {
        f"{i}-{j}": shapely.box(
            west + i * size, south + j * size, west + (i + 1) * size, south + (j + 1) * size
        )
        for i in range(7)
        for j in range(7)
    }


def as_geojson(features):
    listed = [
        {"type": "Feature", "geometry": shape.__geo_interface__, "properties": fields}
        for shape, fields in features
    ]
    return json.dumps({"type": "FeatureCollection", "features": listed})


def table(header, row):
    return lambda rows: ("csv", "\n".join([header, *map(row, rows)]))


def local(seen, spelling):
    return seen.time.astimezone(LOCAL).strftime(spelling)


def gpx(rows):
    points = (
        f'<trkpt lon="{r.lon}" lat="{r.lat}"><time>{r.time:%FT%TZ}</time></trkpt>'
        for r in sorted(rows, key=lambda r: r.number)
    )
    return "gpx", f"<gpx><trk><trkseg>{''.join(points)}</trkseg></trk></gpx>"


def points(rows):
    return "geojson", as_geojson(
        (shapely.Point(r.lon, r.lat), {"time": f"{r.time:%FT%TZ}", "type": r.kind, "n": r.count})
        for r in rows
    )


FOR_BOTH = [
    points,
    table(
        "team,time,lon,lat,type,n",
        lambda r: f"1,{r.time:%FT%TZ},{r.lon},{r.lat},{r.kind},{r.count}",
    ),
    table(
        "timestamp;geometry;kind;n",
        lambda r: f"{local(r, '%F %R')};POINT ({r.lon} {r.lat});{r.kind};{r.count}",
    ),
    table(
        "Patrol ID,Waypoint Date,Waypoint Time,X,Y,Observation Category 0,n",
        lambda r: "P{},{},{:.1f},{:.1f},{},{}".format(
            r.patrol, local(r, "%d-%b-%y,%I:%M:%S %p"), *TO_UTM(r.lon, r.lat), r.kind, r.count
        ),
    ),
]
TRACK_FORMATS = [
    *FOR_BOTH,
    gpx,
    table(
        "collar_id,fixtime (GMT+2:0),lon,lat",
        lambda r: f"radio,{local(r, '%m/%d/%Y %T')},{r.lon},{r.lat}",
    ),
]
EVENT_FORMATS = [
    *FOR_BOTH,
    table(
        "Report_Type,Report_Id,Reported_At_(GMT+2:0),Latitude,Longitude,n",
        lambda r: f"{r.kind},{r.patrol}{r.number:03},{local(r, '%F %R')},{r.lat},{r.lon},{r.count}",
    ),
]


class Play:
    """A campaign, and beside it the plain model: the facts of each import that stands."""

    def __init__(self, seed, folder):
        self.rng, self.folder, self.names = np.random.default_rng(seed), folder, count()
        self.patrols = [true_patrol(self.rng, k) for k in range(6)]
        self.events = [
            fix.but(kind=self.pick(["snare", "camp"]), count=int(self.rng.integers(1, 4)))
            for patrol in self.patrols
            for fix in patrol[5::12]
        ]
        self.imports, self.cells = {}, cells(self.rng)
        self.campaign = rc.Campaign.create(
            self.path("campaign"), self.map(), rank="tiger", budget=9, timezone="UTC+2"
        )

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def path(self, suffix, text=None):
        path = self.folder / f"{next(self.names)}.{suffix}"
        if text:
            path.write_text(text)
        return path

    def map(self):
        features = ((shape, {"id": name, "tiger": 1}) for name, shape in self.cells.items())
        return self.path("geojson", as_geojson(features))

    def file(self, rows, formats):
        decimals = self.pick([5, 6, 9])
        rows = [r.but(lon=round(r.lon, decimals), lat=round(r.lat, decimals)) for r in rows]
        order = self.pick([rows, rows[::-1], [rows[k] for k in self.rng.permutation(len(rows))]])
        return self.path(*self.pick(formats)(order))

    def took(self, receipt, facts):
        if receipt.changed:
            self.imports[self.campaign.imports()[-1]["number"]] = facts

    def record(self, pieces, events=(), **options):
        return self.campaign.record_tracks(
            [self.file(piece, TRACK_FORMATS) for piece in pieces],
            [self.file(events, EVENT_FORMATS)] if events else [],
            **{"match": "all", "finds": "n", "no_finds": True, "crs": "EPSG:32636"} | options,
        )

    def record_pieces(self):
        """Each has the patrol's middle or comes next to it, so it is partly in the park."""
        spans = [(0, 31), (29, 60), (10, 50), (0, 60), (20, 30), (30, 40)]
        pieces = [self.pick(self.patrols)[slice(*self.pick(spans))] for _ in range(3)]
        self.took(self.record(pieces), Facts([fix for piece in pieces for fix in piece]))

    def record_events(self):
        """Now and then a count is wrong. What differs from the count held needs --replace."""
        events = [e for e in self.events if self.rng.random() < 0.4]
        events = [e.but(count=9) if self.rng.random() < 0.1 else e for e in events]
        held = self.held_events()
        differs = any(held.get((e.patrol, e.number), e) != e for e in events)
        if differs:
            with pytest.raises(rc.InputError, match="--replace"):
                self.record([], events)
        self.took(self.record([], events, replace=differs), Facts(events=events))

    def correct_a_track(self):
        """Beside a true copy, a wrong one could as well be another team's."""
        whole = [facts.fixes for facts in self.imports.values()]
        patrol = min(self.patrols, key=lambda p: sum(fixes.count(p[0]) for fixes in whole))
        bend = 0.002 * np.sin(np.linspace(0, np.pi, 10))
        wrong = [f.but(lat=f.lat + d) for f, d in zip(patrol, np.pad(bend, 25), strict=True)]
        self.took(self.record([wrong]), Facts(patrol))
        self.took(self.record([patrol], replace=True), Facts(patrol, corrects_a_track=True))

    def record_log(self):
        log = {
            (name, f"2025-03-{day}"): (self.pick([2.5, 2.5, 4]), self.pick([0, 0, 1]))
            for name in LOGGED
            for day in self.rng.choice(range(10, 15), 2, replace=False)
        }
        rows = [f"{name},{day},{km},{found}" for (name, day), (km, found) in log.items()]
        path, held = self.path("csv", "\n".join(["id,date,km,found", *rows])), self.held_log()
        differs = any(held.get(key, row) != row for key, row in log.items())
        self.took(self.campaign.record(path, replace=differs), Facts(log=log))

    def withdraw(self):
        if numbers := [n for n, facts in self.imports.items() if not facts.corrects_a_track]:
            self.campaign.withdraw(number := self.pick(numbers))
            if self.rng.random() < 0.3:
                self.campaign.undo()
            else:
                del self.imports[number]

    def regrid(self):
        self.cells = cells(self.rng)
        self.campaign.set(self.map())

    def restore(self):
        self.campaign.export(folder := self.path("export"))
        self.campaign = rc.Campaign.restore(folder, self.path("campaign"))

    def held_events(self):
        return {(e.patrol, e.number): e for facts in self.imports.values() for e in facts.events}

    def held_log(self):
        return {key: row for facts in self.imports.values() for key, row in facts.log.items()}

    def true_totals(self):
        km, finds = Counter(), Counter()
        names, shapes = list(self.cells), np.array(list(self.cells.values()))
        held = {fix for facts in self.imports.values() for fix in facts.fixes}
        for a, b in (step for patrol in self.patrols for step in pairwise(patrol)):
            if a in held and b in held:  # Midnight falls on a fix, or halfway between two.
                middle = (a.lon + b.lon) / 2, (a.lat + b.lat) / 2
                for fix, later in ((a, 30), (b, -30)):
                    half = shapely.LineString([(fix.lon, fix.lat), middle])
                    day = local(fix.but(time=fix.time + timedelta(seconds=later)), "%F")
                    for k in np.flatnonzero(shapely.intersects(shapes, half)):
                        km[names[k], day] += EARTH.geometry_length(shapes[k] & half) / 1000
        for event in self.held_events().values():
            for k in np.flatnonzero(shapely.contains_xy(shapes, event.lon, event.lat)):
                finds[names[k], local(event, "%F")] += event.count
        for key, (effort, found) in self.held_log().items():
            km[key], finds[key] = effort, found
        return km, finds

    def totals(self):
        state, km, finds = self.campaign.state(), Counter(), Counter()
        for location, day, _, effort, found in state.records.tolist():
            key = state.all_ids[location], str(date_of(day))
            km[key] += np.nan_to_num(effort)
            finds[key] += np.nan_to_num(found)
        return km, finds


@pytest.mark.parametrize("seed", range(12))
def test_totals_depend_only_on_the_facts_and_the_map(seed, tmp_path):
    play = Play(seed, tmp_path)
    moves = [play.record_pieces] * 4 + [play.record_events, play.withdraw] * 3
    moves += [play.record_log] * 2 + [play.correct_a_track, play.regrid, play.restore]
    for k in play.rng.permutation(len(moves)):
        moves[k]()
        (km, finds), (true_km, true_finds) = play.totals(), play.true_totals()
        assert finds == true_finds, moves[k].__name__
        # Five decimals move a border crossing by a few metres, if the way runs nearly along it.
        assert max((abs(km[key] - true_km[key]) for key in km | true_km), default=0) < 0.03
        assert km.total() == pytest.approx(true_km.total(), abs=0.03)
