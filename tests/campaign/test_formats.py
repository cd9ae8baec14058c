"""What any release has stored opens whole, and an export gives a campaign back."""

import json
import shutil

import numpy as np
import pytest

import rankedcucb as rc
from rankedcucb.campaign.storage.packing import pack, unpack


def exported(campaign, folder):
    campaign.export(folder)
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def lines(data):
    return data.decode("utf-8-sig").splitlines()


def totals(campaign):
    return campaign.status()["total_effort"], campaign.status()["total_finds"]


def test_format_1_opens_whole(format_1, fixtures, tmp_path):
    campaign = rc.Campaign(format_1)
    files = exported(campaign, tmp_path / "out")
    for name, expected in json.loads((fixtures / "format-1.json").read_text("utf-8")).items():
        assert name == "rebuild.txt" or lines(files[name]) == expected, name
    assert campaign.plan().effort.sum() == 5
    assert [held["files"] for held in campaign.imports()] == [
        ["log.csv"],
        ["fix.csv"],
        ["format-1-track.csv"],
    ]
    campaign.write_issued(tmp_path / "plan.gpx")
    waypoints = (tmp_path / "plan.gpx").read_text("utf-8")
    assert waypoints.count("<wpt") == 3 and 'lon="31.2500000">\n  <name>001-OLD' in waypoints
    with pytest.raises(rc.InputError, match="relabel"):
        campaign.set(unit="hours")


def test_format_1_keeps_every_step_of_its_history(fixtures, tmp_path):
    """The logs beside it are what release 0.1.0 exported after each change."""
    campaign = rc.Campaign(shutil.copy(fixtures / "format-1-history.sqlite", tmp_path))
    logs = json.loads((fixtures / "format-1-history.json").read_text())
    for k, expected in enumerate(reversed(logs)):
        assert sorted(lines(exported(campaign, tmp_path / f"{k}")["log.csv"])) == expected
        campaign.undo()
    assert campaign.status()["last_change"]["kind"] == "init"


def test_tracks_and_events_behind_format_1_totals_never_count_again(fixtures, write, tmp_path):
    campaign = rc.Campaign(shutil.copy(fixtures / "format-1-history.sqlite", tmp_path))
    before, events = totals(campaign), fixtures / "format-1-history-events.csv"
    head, *rows = (fixtures / "format-1-history-tracks.csv").read_text().splitlines()
    cells = [row.split(",") for row in rows]
    rounded = [f"x,{t},{float(x):.5f},{float(y):.5f}" for _, t, x, y in cells]
    for mode in ({}, {"add": True}):
        campaign.record_tracks(write("a.csv", "\n".join([head, *rounded])), events, **mode)
        assert totals(campaign) == before
        campaign.undo()
    with pytest.raises(rc.InputError, match="A log covers"):  # Thinned, it bears no known mark.
        campaign.record_tracks(write("b.csv", "\n".join([head, *rows[::2]])), no_finds=True)

    # In place of the totals, or once those are withdrawn, they are facts like any other.
    tracks = write("c.csv", "\n".join([head, *rows]))
    campaign.record_tracks(tracks, events, replace=True)
    assert (
        totals(campaign) == pytest.approx(before, abs=0.01) and campaign.status()["walked_km"] > 1
    )
    campaign.undo()
    campaign.record_tracks(tracks, events)
    campaign.withdraw(next(i["number"] for i in campaign.imports() if "tracks" in i["files"][0]))
    assert (
        totals(campaign) == pytest.approx(before, abs=0.01) and campaign.status()["walked_km"] > 1
    )


def test_what_a_correction_drops_of_format_1_totals_can_be_recorded_again(
    fixtures, write, tmp_path
):
    campaign = rc.Campaign(shutil.copy(fixtures / "format-1-history.sqlite", tmp_path))
    before, tracks = totals(campaign), fixtures / "format-1-history-tracks.csv"
    events = fixtures / "format-1-history-events.csv"
    parts = (
        write(f.name, "\n".join(f.read_text().splitlines()[:n]))
        for f, n in ((tracks, 6), (events, 2))
    )
    campaign.record_tracks(*parts, replace=True)
    assert totals(campaign) < before
    campaign.record_tracks(tracks, events)
    assert totals(campaign) == pytest.approx(before, abs=0.01)


def test_restore_is_the_exact_inverse_of_export(format_1, fixtures, write, tmp_path):
    campaign = rc.Campaign(format_1)
    walk = (fixtures / "format-1-track.csv").read_text().replace("02-10", "03-10")
    events = "type,time,lon,lat,event id\n=1+1,2025-03-10 10:00,30.49,0.1,'7"
    campaign.record_tracks(write("t.csv", walk), write("e.csv", events))
    campaign.record(
        write("log.csv", "date,id,km,a,b\n2025-03,007,1.234,2,0"), finds="a,b", replace=True
    )
    campaign.plan(out=tmp_path / "plan.csv")
    campaign.withdraw(2)
    files = exported(campaign, tmp_path / "out")
    copy = rc.Campaign.restore(tmp_path / "out", tmp_path / "copy")
    assert exported(copy, tmp_path / "again") == files
    assert b",'=1+1," in files["history/6-events.csv"]
    assert copy.plan().columns() == campaign.plan().columns()
    assert copy.issued("2025-02") == campaign.issued("2025-02")
    for _ in range(7):
        assert copy.undo() == campaign.undo() and copy.status() == campaign.status()
        assert copy.state().records.tobytes() == campaign.state().records.tobytes()
    with pytest.raises(rc.InputError, match="not empty"):
        campaign.export(tmp_path)


def test_ids_that_need_quotes_or_look_like_blanks_are_restored(write, tmp_path):
    ids = ['"Hill, ""old"" camp"', "NA", "null", "Río"]
    cells = write("cells.csv", "id,a\n" + "".join(f"{name},1\n" for name in ids))
    rows = "".join(f"2025-01-02,{name},{k + 1},{k}\n" for k, name in enumerate(ids))
    campaign = rc.Campaign.create(tmp_path / "c", cells, rank="a", budget=2, max_effort=9)
    campaign.record(write("log.csv", "date,id,effort,finds\n" + rows))
    files = exported(campaign, tmp_path / "out")
    assert b'"Hill, ""old"" camp","2025-01-02",1,0' in files["log.csv"]
    copy = rc.Campaign.restore(tmp_path / "out", tmp_path / "copy")
    assert copy.state().records.tobytes() == campaign.state().records.tobytes()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("history/2-log.csv", "not as export wrote it"),
        ("history/contents.json", "not as export wrote it"),
        ("log.csv", "changed after the export"),
    ],
)
def test_an_export_that_was_changed_is_refused(campaign, tmp_path, name, message):
    campaign.export(tmp_path / "out")
    (tmp_path / "out" / name).write_bytes((tmp_path / "out" / name).read_bytes()[:-9])
    with pytest.raises(rc.InputError, match=message):
        rc.Campaign.restore(tmp_path / "out", tmp_path / "copy")
    assert not (tmp_path / "copy").exists()


@pytest.mark.parametrize("rows", [0, 1, 300])
def test_packing_loses_nothing(rows):
    rng = np.random.default_rng(rows)
    columns = {
        "wide": rng.integers(-(2**31), 2**31, rows, np.int32),
        "edge": rng.choice([-128, 0, 127, 128], rows).astype(np.int32),
        "degrees": rng.uniform(-180, 180, rows).round(6),
        "seconds": rng.uniform(-2e9, 7e9, rows).round(3),
        "any": rng.choice([np.pi, np.nan, 1e300], rows),
        "text": rng.choice(["", "é\n"], rows).astype(object),
    }
    table = np.empty(rows, [(name, values.dtype) for name, values in columns.items()])
    for name, values in columns.items():
        table[name] = values
    for name, values in columns.items():
        np.testing.assert_array_equal(unpack(pack(table))[name], values, strict=True)
