"""Nothing is lost: not to a crash, a second writer, a full disk or a later release."""

import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import rankedcucb as rc
from rankedcucb.campaign.storage.opening import creating, writing
from rankedcucb.files.formats import delimited

forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def contents(campaign):
    state = campaign.state()
    status = campaign.status()
    return (
        status | {"last_change": status["last_change"]["summary"]},
        state.park.ids,
        state.records.tobytes(),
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
    km = np.random.default_rng(0).random((1500, 2))  # These cannot be packed small.
    rows = [f"{day},A,{a},0\n{day},B,{b},0" for day, (a, b) in zip(days, km, strict=True)]
    return write("long.csv", "\n".join(["date,id,km,found", *rows]))


def killed_at_moments(path, work, read, kills):
    """Each time, the file must read as before the work or as after it."""
    rng, start, journal = np.random.default_rng(0), path.read_bytes(), Path(f"{path}-journal")
    before, began = read(), time.perf_counter()
    path.write_bytes(start)
    assert outcome(in_a_child(work)) == 0
    took, after, unfinished = time.perf_counter() - began, read(), 0
    assert after != before
    for k in range(kills):
        path.write_bytes(start)
        pid, deadline = in_a_child(work), time.perf_counter() + 1.2 * took * rng.random()
        # Every other kill waits for the write itself, which is only a small part of the work.
        while time.perf_counter() < deadline + k % 2 * took and not (k % 2 and journal.exists()):
            pass
        time.sleep(k % 2 * rng.random() * 1e-3)
        os.kill(pid, signal.SIGKILL)
        outcome(pid)
        unfinished += journal.exists()
        assert read() in (before, after)
        journal.unlink(missing_ok=True)
    path.write_bytes(start)
    assert unfinished > 0


def with_room_for(size, work):
    import resource

    def limited():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
        work()

    return outcome(in_a_child(limited))


def dump(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("PRAGMA user_version").fetchone(), list(db.iterdump())


@forks
@pytest.mark.parametrize("command", ["record", "set", "withdraw", "undo"])
def test_killed_at_50_moments_it_is_as_before_or_as_after(
    campaign, long_log, cells, write, command
):
    more = write(
        "more.csv", cells.read_text() + "".join(f"x{k},1,1,1,north,1\n" for k in range(500))
    )
    campaign.record(write("old.csv", long_log.read_text().replace("\n201", "\n197")))
    work = {
        "record": lambda: campaign.record(long_log),
        "set": lambda: campaign.set(more, budget=9),
        "withdraw": lambda: campaign.withdraw(1),
        "undo": campaign.undo,
    }
    killed_at_moments(campaign.path, work[command], lambda: contents(campaign), 50)


@forks
def test_a_migration_is_all_or_nothing(format_1):
    start, before = format_1.read_bytes(), dump(format_1)
    killed_at_moments(format_1, lambda: rc.Campaign(format_1), lambda: dump(format_1), 50)

    def read_but_not_change():
        assert rc.Campaign(format_1).status()["imports"] == 3
        rc.Campaign(format_1).set(budget="north=3")

    for size in (0, 5_000, len(start)):
        assert with_room_for(size, read_but_not_change) == 1
        assert dump(format_1) == before


@forks
def test_a_restore_that_is_killed_or_has_no_room_leaves_no_campaign(campaign, long_log, tmp_path):
    campaign.record(long_log)
    campaign.export(tmp_path / "out")
    copy, files = tmp_path / "copy", set(tmp_path.iterdir())

    def restore():
        rc.Campaign.restore(tmp_path / "out", copy)

    for size in (0, 30_000):
        assert with_room_for(size, restore) == 1 and set(tmp_path.iterdir()) == files
    for wait in np.random.default_rng(0).random(30) * 0.06:
        pid = in_a_child(restore)
        time.sleep(wait)
        os.kill(pid, signal.SIGKILL)
        outcome(pid)
        assert not copy.exists() or contents(rc.Campaign(copy)) == contents(campaign)
        copy.unlink(missing_ok=True)


@forks
def test_no_reader_drops_a_writers_lock(campaign, tmp_path):
    take_the_lock = (
        "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=0).execute('BEGIN IMMEDIATE')"
    )
    with writing(campaign.path):
        rc.Campaign(campaign.path).status()
        with pytest.raises(rc.InputError, match="is a campaign"):
            campaign.check_output(campaign.path)
        other = subprocess.run(
            [sys.executable, "-c", take_the_lock, campaign.path], capture_output=True
        )
    assert b"database is locked" in other.stderr


@forks
def test_two_writers_at_once_lose_nothing(empty, write):
    logs = [write(f"{k}.csv", f"date,id,km,found\n2025-01-{k + 1:02},A,1,0") for k in range(24)]
    pids = [
        in_a_child(lambda half=half: [empty.record(log) for log in logs[half::2]])
        for half in (0, 1)
    ]
    assert [outcome(pid) for pid in pids] == [0, 0]
    assert empty.status()["total_effort"] == empty.state().records["effort"].sum() == 24


@forks
def test_a_full_disk_is_refused_and_leaves_files_as_they_were(campaign, long_log, write, tmp_path):
    plan, before = write("plan.csv", "last month's"), contents(campaign)
    campaign.plan()
    files = set(tmp_path.iterdir()) - {tmp_path / "park.campaign.forecast"}
    for size in (0, 5_000, campaign.path.stat().st_size + 9_000):
        assert with_room_for(size, lambda: campaign.record(long_log)) == 1
        assert contents(campaign) == before
    for size in (0, 5_000):
        assert with_room_for(size, lambda: campaign.withdraw(1)) == 1
        assert contents(campaign) == before
    assert with_room_for(200, lambda: campaign.export(tmp_path / "out")) == 1
    assert with_room_for(50, lambda: delimited.write(plan, campaign.plan().columns())) == 1
    assert plan.read_text() == "last month's" and set(tmp_path.iterdir()) == files


def newer(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 3")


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


def test_a_campaign_that_appears_meanwhile_is_not_overwritten(tmp_path):
    path = tmp_path / "park.campaign"
    with pytest.raises(rc.InputError, match="already exists"), creating(path, "init"):
        path.write_text("theirs")
    assert path.read_text() == "theirs" and list(tmp_path.iterdir()) == [path]


def test_a_campaign_can_be_made_on_a_disk_with_no_links(tmp_path, cells, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    park = rc.Campaign.create(tmp_path / "park.campaign", cells, rank="tiger", budget=2)
    assert park.status()["locations"] == 5
