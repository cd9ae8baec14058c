"""A trail is a way over a barrier only if it comes out on the other side. Figures are metres."""

import numpy as np
import pytest
from shapely import LineString, box

from rankedcucb.files.gis.ground.crossings import with_crossings

STREAM, RIVER = LineString([(0, -900), (0, 900)]), box(0, -900, 50, 900)
WAY = LineString([(-500, 20), (500, 20)])
HALVES = [LineString([(0, -900), (0, 0)]), LineString([(0, 0), (0, 900)])]


@pytest.mark.parametrize(
    ("barriers", "trails", "crossings"),
    [
        ([STREAM], [(-500, 500)], 1),
        ([STREAM], [(-15, 15)], 1),
        (HALVES, [(-500, 0), (0, 500)], 1),
        ([RIVER], [(0, 50)], 1),
        ([RIVER], [(-500, 25), (25, 500)], 1),
        ([STREAM], [(-500, 0)], 0),
        (HALVES, [(-500, 2)], 0),
        ([RIVER], [(-500, 3)], 0),
        ([RIVER], [(-500, -10)], 0),
        ([RIVER], [], 0),
        ([], [(-500, 500)], 0),
    ],
)
def test_a_trail_crosses_only_if_it_reaches_both_banks(barriers, trails, crossings):
    lines = np.array([LineString([(west, 0), (east, 0)]) for west, east in trails], object)
    walls = with_crossings(np.array(barriers, object), lines, reach=200)
    assert (bool(barriers) and not WAY.intersects(walls).any()) == crossings


def test_a_trail_along_the_far_bank_makes_no_crossing():
    trails = np.array([LineString([(-500, 0), (0, 0)]), LineString([(40, -500), (40, 500)])])
    assert WAY.intersects(with_crossings(np.array([STREAM]), trails, reach=200)).all()


@pytest.mark.parametrize("end", [100, 120])
def test_a_ford_opens_no_other_river_nearby(end):
    rivers = np.array([STREAM, LineString([(120, -900), (120, 900)])])
    walls = with_crossings(rivers, np.array([LineString([(-500, 0), (end, 0)])]), reach=200)
    assert [wall.bounds[0] for wall in walls if wall.intersects(WAY)] == [120]


def test_a_trail_that_dips_into_a_river_does_not_cross_it():
    dip = LineString([(-50, -300), (15, -60), (15, 60), (-50, 300)])
    assert WAY.intersects(with_crossings(np.array([RIVER]), np.array([dip]), reach=200)).all()
