"""Nothing is lost: not to a crash, a second writer, a full disk or a later release."""

import json
import os
import shlex
import shutil
import signal
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import rankedcucb as rc
from rankedcucb.files.formats import delimited

forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def contents(campaign):
    state = campaign.state()
    status = campaign.status()
    return (
        status | {"last_change": status["last_change"]["summary"]},
        state.park.ids,
        state.ledger.records.tobytes(),
    )


def in_a_child(work):
    """Exits with 0 if the work is done, and 1 if it is refused."""
    if pid := os.fork():
        return pid
    code = 2
    try:
        work()
        code = 0
    except rc.InputError:
        code = 1
    finally:
        os._exit(code)


def outcome(pid):
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


@pytest.fixture
def long_log(write):
    days = np.datetime64("2015-01-01") + np.arange(1500)
    return write(
        "long.csv", "date,id,km,found\n" + "".join(f"{d},{i},1,0\n" for d in days for i in "AB")
    )


@forks
def test_killed_at_200_moments_it_is_as_before_or_as_after(campaign, long_log, cells, write):
    more = write(
        "more.csv", cells.read_text() + "".join(f"x{k},1,1,1,north,1\n" for k in range(500))
    )
    campaign.record(write("old.csv", long_log.read_text().replace("\n201", "\n197")))
    rng, start, before = np.random.default_rng(0), campaign.path.read_bytes(), contents(campaign)
    journal, unfinished = Path(f"{campaign.path}-journal"), 0
    for work in (
        lambda: campaign.record(long_log),
        lambda: campaign.set(more, budget=9),
        campaign.undo,
    ):
        began = time.perf_counter()
        assert outcome(in_a_child(work)) == 0
        took, after = time.perf_counter() - began, contents(campaign)
        assert after != before
        for k in range(67):
            campaign.path.write_bytes(start)
            pid, deadline = in_a_child(work), time.perf_counter() + 1.2 * took * rng.random()
            # Every other kill waits for the write itself, which is only a small part of the work.
            while time.perf_counter() < deadline + k % 2 * took and not (
                k % 2 and journal.exists()
            ):
                pass
            time.sleep(k % 2 * rng.random() * 1e-3)
            os.kill(pid, signal.SIGKILL)
            outcome(pid)
            unfinished += journal.exists()
            assert contents(campaign) in (before, after)
            journal.unlink(missing_ok=True)
        campaign.path.write_bytes(start)
    assert unfinished > 0


@forks
def test_two_writers_at_once_lose_nothing(empty, write):
    logs = [write(f"{k}.csv", f"date,id,km,found\n2025-01-{k + 1:02},A,1,0") for k in range(24)]
    pids = [
        in_a_child(lambda half=half: [empty.record(log) for log in logs[half::2]])
        for half in (0, 1)
    ]
    assert [outcome(pid) for pid in pids] == [0, 0]
    assert empty.status()["total_effort"] == empty.state().ledger.records["effort"].sum() == 24


@forks
def test_a_full_disk_is_refused_and_leaves_files_as_they_were(campaign, long_log, write, tmp_path):
    import resource

    plan, before = write("plan.csv", "last month's"), contents(campaign)
    campaign.plan()
    files = set(tmp_path.iterdir())

    def with_room_for(size, work):
        def limited():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
            work()

        return outcome(in_a_child(limited))

    for size in (0, 5_000, campaign.path.stat().st_size + 9_000):
        assert with_room_for(size, lambda: campaign.record(long_log)) == 1
        assert contents(campaign) == before
    assert with_room_for(50, lambda: delimited.write(plan, campaign.plan().columns())) == 1
    assert plan.read_text() == "last month's" and set(tmp_path.iterdir()) == files


def newer(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 2")


def foreign(path):
    path.unlink()
    with closing(sqlite3.connect(path)) as db:
        db.execute("CREATE TABLE t (x)")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (newer, "newer release"),
        (foreign, "not a campaign"),
        (lambda path: path.write_text("id,tiger"), "not a campaign"),
        (lambda path: os.truncate(path, 9_000), "damaged"),
        (
            lambda path: path.write_bytes(path.read_bytes().replace(b'"north"', b'"norse"')),
            "damaged",
        ),
    ],
)
def test_each_kind_of_wrong_file_has_its_message_and_is_left_alone(campaign, spoil, message):
    spoil(campaign.path)
    before = campaign.path.read_bytes()
    with pytest.raises(rc.InputError, match=message):
        rc.Campaign(campaign.path).set(budget=3)
    assert campaign.path.read_bytes() == before


def test_an_export_rebuilds_the_same_plan(campaign, run, write, tmp_path, monkeypatch):
    table = (
        "id;tiger;deer;pig;post\nA;5,125;1;0;n\n007;3;3,5;3;s\n7;1;0;4;s\n=1+1;2;5;1;n\nNA;1;1;1;n"
    )
    campaign.set(
        write("new.csv", table),
        sector="post",
        budget="n=5,s=4",
        floor="pig=30%",
        max_loss="9%",
        closed="7",
    )
    campaign.record(write("month.csv", "date,id,km,found\n2025-03,=1+1,1.234,2\n2025-04-02,A,0,1"))
    campaign.record(write("add.csv", "date,id,km,found\n2025-01,A,2,0"), add=True)
    assert run("export", campaign.path, "--out", tmp_path / "out").status == 0
    monkeypatch.chdir(tmp_path / "out")
    for line in Path("rebuild.txt").read_text().splitlines():
        assert run(*shlex.split(line)[1:]).status == 0
    assert rc.Campaign("park.campaign").plan().columns() == campaign.plan().columns()
    assert "B,2025-01-04,2,0" in Path("retired-log.csv").read_text()
    assert "B,0,2,6,north,2.5" in Path("retired-locations.csv").read_text()
    assert run("export", campaign.path, "--out", tmp_path).status == 1


def test_a_campaign_of_format_1_opens_whole(tmp_path):
    """The fixture is synthetic, and is never rewritten. Its contents are listed beside it."""
    here = Path(__file__).parent / "fixtures"
    campaign = rc.Campaign(shutil.copy(here / "format-1.sqlite", tmp_path))
    campaign.export(tmp_path / "out")
    for name, lines in json.loads((here / "format-1.json").read_text("utf-8")).items():
        assert (tmp_path / "out" / name).read_text("utf-8-sig").splitlines() == lines, name
    assert campaign.plan().effort.sum() == 5
    assert not campaign.record_tracks(here / "format-1-track.csv", no_finds=True).changed
    for _ in range(4):
        campaign.undo()
    assert campaign.status()["last_change"]["kind"] == "init"
