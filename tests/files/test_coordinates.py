import numpy as np
import pytest

import rankedcucb as rc
from rankedcucb.files.cells import Cells
from rankedcucb.files.column import Column
from rankedcucb.files.coordinates import read_coordinates


@pytest.fixture
def position(write, tmp_path):
    def position(header, cells):
        path = write("cells.csv", f"id,tiger,{header}\nA,1,{cells}\n")
        state = rc.Campaign.create(tmp_path / "p.campaign", path, rank="tiger", budget=1).state()
        return state.park.places(state.settings).points[0]

    return position


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("lon,lat", "-60.01,-3.49"),
        ("lon,lat", "60.01 W,3.49 S"),
        ("lon,lat", "-60.01º,-3.49º"),
        ("lon,lat", "W60.01,3.49°s"),
        ("lon,lat", "-60.01°,-3.49 deg"),
        ("Longitude (°W),Latitude (S)", "60.01,3.49"),
        ("Longitude (W),Latitude (S)", "-60.01,-3.49"),
    ],
)
def test_a_hemisphere_gives_the_sign(position, header, cells):
    assert position(header, cells) == [-60.01, -3.49]


@pytest.mark.parametrize("cell", ["60.01 O", "60.01 oeste", "-60.01 W", "E 60.01 W"])
def test_no_other_word_is_dropped(position, cell):
    with pytest.raises(rc.InputError, match="is not a number"):
        position("lon,lat", f"{cell},3.49 N")


@pytest.mark.parametrize(
    "header", ["Latitude (S)", "Lat °S", "GPS Lat. (ºS)", "Lat (decimal degrees S)", "lat_south"]
)
def test_a_cells_own_letter_goes_before_the_headers(header):
    column = Column("c.csv", header, Cells.of(["0.2"] * 100 + ["0.1 S", "0.3 N"]), np.arange(102))
    assert read_coordinates(column, "")[-3:].tolist() == [-0.2, -0.1, 0.3]


@pytest.mark.parametrize("header", ["Northing (UTM 36 South)", "Latitude (N or S)", "lat_n_s"])
def test_other_words_in_a_header_change_no_sign(header):
    assert read_coordinates(Column("c.csv", header, Cells.of(["3.2"]), np.arange(1)), "") == [3.2]
