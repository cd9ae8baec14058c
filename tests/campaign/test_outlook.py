"""Threats, seasons and the kept fit, as a campaign's plans show them."""

import numpy as np
import pytest

import rankedcucb as rc
from rankedcucb.campaign.planning.threats import Threats
from rankedcucb.campaign.settings import Settings
from rankedcucb.forecast.fit import Forecaster


@pytest.fixture
def park(tmp_path, write):
    """Snares are in the west and peak in March; logging is in the east. Apes live everywhere."""
    cells = "id,x,y,ape,pig\n" + "".join(f"c{k:02},{k},0,1,1\n" for k in range(20))
    made = rc.Campaign.create(
        tmp_path / "c", write("cells.csv", cells), rank="ape,pig", budget=20, max_effort=4, roam=0
    )
    rng, rows = np.random.default_rng(0), ["date,id,km,snares,logging"]
    for t, month in enumerate(np.arange("2023-01", "2026-01", dtype="datetime64[M]")):
        season = np.exp(0.7 * np.cos(2 * np.pi * (t - 2) / 12))
        for k, km in enumerate(rng.integers(1, 5, 20)):
            snares, logging = rng.poisson(km * np.array([season, 0.05] if k < 10 else [0.05, 0.5]))
            rows.append(f"{month},c{k:02},{km},{snares},{logging}")
    made.record(write("log.csv", "\n".join(rows)), finds="snares,logging")
    return made


def test_each_kind_has_its_forecast_and_harm_steers_the_plan(park):
    plan = park.plan()
    assert sum(plan.by_kind.values()) == pytest.approx(plan.expected)
    assert plan.effort[:10].sum() == 20 and sum(plan.columns()["expected_logging"]) < 2
    park.set(threat=["snare=1", "logging=8:ape"])
    plan = park.plan()
    assert plan.effort[10:].sum() == 20
    assert plan.by_kind["logging"].sum() == pytest.approx(10, rel=0.3)
    snares, logging = (plan.by_kind[name].sum() for name in ("snare", "logging"))
    assert plan.score.benefit == pytest.approx([snares + 8 * logging, snares])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"threat": "snair=1"}, 'No find is of the kind "snair".*"logging", "snares"'),
        ({"threat": "snare=1:tiger"}, 'hurts "tiger"'),
        ({"threat": "snare"}, "Write it as snare=1"),
        ({"closed_in": "wet=c01"}, "not months"),
        ({"closed_in": "jun-sep=Q"}, "neither a location nor a column"),
    ],
)
def test_mistaken_threats_and_months_are_refused(park, settings, message):
    with pytest.raises(rc.InputError, match=message):
        park.set(**settings)


def test_a_later_plan_looks_that_far_ahead_and_says_why(park):
    march, september = park.plan("2026-03"), park.plan("2026-09")
    assert march.score.reward > 2.5 * september.score.reward
    assert "Finds peak in March" in " ".join(march.learned)
    assert march.interval[0] < 20 * np.exp(0.7) + 1 < march.interval[1]


def test_closures_and_budgets_hold_in_their_months(park):
    park.set(closed_in="nov-feb=c00,c01", budget_in="dec-jan=7")
    for period, closed, spent in (("2026-01", 2, 7), ("2026-02", 2, 20), ("2026-03", 0, 20)):
        plan = park.plan(period)
        assert ((plan.reasons == "closed").sum(), plan.effort.sum()) == (closed, spent)
    assert park.plan("2026-01", budget=9).effort.sum() == 9


def test_the_total_is_withheld_far_beyond_the_recorded_effort(park):
    plan = park.plan(budget=400, max_effort=20)
    assert plan.interval is None and "the plan spends 400" in plan.headline


def test_the_fit_is_kept_privately_and_is_safe_to_lose(park, monkeypatch, write):
    first, kept = park.plan().columns(), park.path.with_name("c.forecast")
    assert kept.stat().st_mode == park.path.stat().st_mode
    with monkeypatch.context() as patch:
        patch.delattr(Forecaster, "forecast")
        assert rc.Campaign(park.path).plan().columns() == first
    for spoilt in (b"", kept.read_bytes()[:900], kept.read_bytes().replace(b"\0?", b"\1?")):
        kept.write_bytes(spoilt)
        assert rc.Campaign(park.path).plan().columns() == first
    park.record(write("more.csv", "date,id,km,snares\n2025-12,c19,4,30"), add=True)
    assert rc.Campaign(park.path).plan().columns() != first
    park.undo()
    assert not kept.exists()


def test_a_backtest_has_a_recent_rival_and_counts_its_intervals(park):
    result = park.backtest(12)
    assert result.against["recent_rates"].verdict == "better than"
    assert result.intervals_held >= 9


def test_a_threat_takes_its_own_kind_and_no_broader_one(empty, write):
    rows = "".join(f"2025-0{month},A,4,9,1\n2025-0{month},B,4,0,0\n" for month in range(1, 7))
    empty.record(write("l.csv", "date,id,km,snare,wire snare\n" + rows), finds="snare,wire snare")
    plan = empty.plan(threat="wire snare=11")
    assert plan.problem.harm[plan.locations.index("A")] == pytest.approx(2, abs=0.3)


def test_threats_are_refused_where_finds_have_no_kind(campaign):
    with pytest.raises(rc.InputError, match="The records name no kinds"):
        campaign.plan(threat="camp=0")


def test_only_recorded_months_are_called_peak_or_trough(empty, write):
    months = [(year, month) for year in range(2020, 2026) for month in (1, 2, 3)]
    rows = "".join(f"{y}-0{m},{at},4,{(2, 30, 9)[m - 1]}\n" for y, m in months for at in "AB")
    empty.record(write("l.csv", "date,id,km,found\n" + rows), complete=True)
    learned = " ".join(empty.plan("2025-11").learned)
    assert "peak in February" in learned and "those of January" in learned
    assert "No November is on record" in learned


@pytest.mark.parametrize(
    "names",
    [
        {"people / snare / active": "snare", "people / snare / old": "snare", "camp / old": "camp"},
        {"people / trap / snare": "snare", "snare": "snare"},
        {"people / snare / large": "snare / large", "people / camp / large": "camp / large"},
    ],
)
def test_a_kind_goes_by_as_short_a_name_as_tells_it_from_the_others(names):
    threats = Threats.of(Settings(), dict.fromkeys(names, 1))
    assert {kind: threats.names[k] for kind, k in threats.of_kind.items()} == names
