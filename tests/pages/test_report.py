"""The three papers."""

import json
import re

import numpy as np
import pytest

import rankedcucb as rc
from rankedcucb.campaign.example_park import GROUND, SETTINGS, layers_in
from rankedcucb.campaign.planning.overview import overview
from rankedcucb.policies import POLICIES

expect = pytest.importorskip("playwright.sync_api").expect
A4 = {"width": 695, "height": 1024}  # pixels inside the margins
CLIPPED = """() => [...document.querySelectorAll("table, td, th, svg")].filter((part) =>
    part.checkVisibility() && (part.getBoundingClientRect().right > innerWidth + 1
    || (part.tagName !== "svg" && part.scrollWidth > part.clientWidth + 1))).map((part) =>
    part.innerText)"""


def pages_of(page):
    return len(re.findall(rb"/Type\s*/Page\b", page.pdf(prefer_css_page_size=True)))


def on_paper(page, path):
    page.set_viewport_size(A4)
    page.goto(path.as_uri())
    page.emulate_media(media="print")


@pytest.fixture(scope="module")
def park(raw, tmp_path_factory):
    """With an issued plan for December, which has since been recorded."""
    folder = tmp_path_factory.mktemp("park")
    rc.make_grid(raw / "boundary.geojson", folder / "cells.gpkg", layers=layers_in(raw))
    given = SETTINGS | {name: raw / file for name, file in GROUND.items()} | {"seed": 918273645}
    campaign = rc.Campaign.create(folder / "park.campaign", folder / "cells.gpkg", **given)
    campaign.record_tracks(raw / "tracks.csv", raw / "events.csv", match="all")
    for period in ("2026-12", "2027-01"):
        campaign.plan(period, out=folder / "plan.csv")
    return campaign


@pytest.fixture
def odd(odd_cells, odd_names, write, tmp_path):
    settings = {"rank": "<i>虎</i>,pig", "budget": 6, "max_effort": 2, "sector": "post", "seed": 0}
    campaign = rc.Campaign.create(tmp_path / "a.campaign", odd_cells, closed="E", **settings)
    campaign.plan("2025-01", out=tmp_path / "plan.csv")
    text = f"date,id,km,found\n2025-01-09,{odd_names[0]},3,4\n2025-01-09,E,1,0"
    campaign.record(write("log.csv", text))
    return campaign


def test_the_report_shows_odd_names_as_text_and_explains_a_click(page, odd, odd_names, tmp_path):
    page.goto(rc.write_report(odd, tmp_path / "report.html").as_uri())
    expect(page.locator(".summary")).to_contain_text(odd_names[0])
    expect(page.locator(".note").first).to_contain_text("has not been issued")
    expect(page.locator("section:has(> h2:text('Planned against done')) td").nth(2)).to_have_text(
        "2"
    )
    assert page.locator("main img").count() == 0
    page.select_option("#layer", "<i>虎</i>")
    expect(page.locator("#legend")).to_contain_text("<i>虎</i>, as a multiple")
    page.fill("#find", "E")
    expect(page.locator("#why")).to_contain_text("Not chosen, because it is closed")
    page.focus("#map")
    page.keyboard.press("Enter")
    expect(page.locator("#why h3")).to_have_text(odd_names[2])
    frame = page.locator("#map").bounding_box()
    page.click("#map", position={"x": 25, "y": frame["height"] / 2 + (frame["width"] - 50) / 8})
    expect(page.locator("#why h3")).to_have_text(odd_names[0])


def test_the_report_is_of_the_issued_plan_whatever_has_changed(page, campaign, tmp_path):
    campaign.plan(out=tmp_path / "plan.csv", budget=5)
    campaign.set(rank="pig,tiger")
    page.goto(rc.write_report(campaign, tmp_path / "report.html").as_uri())
    expect(page.locator(".summary")).to_contain_text("That takes 5 ")
    expect(page.locator("main")).to_contain_text("from the top: tiger; then deer; then pig")
    page.goto(rc.write_report(campaign, tmp_path / "report.html", budget=2).as_uri())
    expect(page.locator(".note").first).to_contain_text("This is a trial")


def test_a_phone_shows_every_target_in_plain_words(page, park, tmp_path):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(rc.write_report(park, tmp_path / "report.html").as_uri())
    rows = page.locator(".targets tbody tr")
    assert rows.count() == len(park.issued().targets) and not page.evaluate(CLIPPED)
    assert rows.last.bounding_box()["y"] < page.evaluate("document.documentElement.scrollHeight")
    text = page.locator("main").inner_text()
    assert not re.search(r"[Ww]eight|hot-spot|[Bb]enefit|[Rr]eward|--[a-z]|[a-z]_[a-z]", text)


def test_no_table_is_clipped_in_print_and_the_map_is_the_plans(page, park, odd, tmp_path):
    for campaign in (odd, park):
        for share in (True, False):
            on_paper(page, rc.write_report(campaign, tmp_path / "r.html", share=share))
            assert not page.evaluate(CLIPPED)
    expect(page.locator("#map")).to_be_hidden()
    expect(page.locator(".printed .stop")).to_have_count(25)
    expect(page.locator(".pages > thead")).to_have_text("park · January 2027 · private")


def test_each_route_gets_one_page_with_its_map_and_its_stops(page, park, tmp_path):
    on_paper(page, rc.write_sheets(park, tmp_path / "sheets.html"))
    assert pages_of(page) == 16 and not page.evaluate(CLIPPED)
    walk, sheet = park.issued().routes[4], page.locator(".sheet").nth(4)
    expect(sheet.locator(".pages > thead")).to_have_text("Ford · January 2027 · Route 5 of 16")
    assert sheet.locator(".stop").count() == len(walk["stops"])
    assert "{lat:.5f}, {lon:.5f}".format(**walk["stops"][0]) in sheet.inner_text()
    assert sheet.locator(".north").count() == 1 and "snare" in sheet.inner_text()


def test_a_scale_bar_is_true(page, odd, tmp_path):
    odd.plan(out=tmp_path / "p.csv", require=["D", "老虎谷"])
    on_paper(page, rc.write_sheets(odd, tmp_path / "sheets.html"))
    sheet = page.locator(".sheet", has_text="老虎谷 ·")
    a, b = (float(dot.get_attribute("cx")) for dot in sheet.locator("circle[cx]").all())
    bar = float(re.search(r"H([\d.]+)", sheet.locator(".scale path").get_attribute("d"))[1])
    expect(sheet.locator(".scale text")).to_have_text("500 m")
    assert abs(a - b) / bar * 500 == pytest.approx(2_224, rel=0.01)  # 0.02° on the equator


def test_a_large_sector_gets_several_sheets_of_a_page_each(page, run, write, tmp_path):
    rows = "".join(f"Cell {k},{30 + k % 9 / 100},{k // 9 / 100},1\n" for k in range(81))
    cells = write("c.csv", "id,lon,lat,pig\n" + rows)
    campaign = rc.Campaign.create(tmp_path / "a", cells, rank="pig", budget=60, max_effort=1)
    assert "with 5 sheets" in run("plan", campaign.path, "--sheets", tmp_path / "s.html").out
    on_paper(page, tmp_path / "s.html")
    names = page.locator(".stops td:nth-child(2) bdi").all_inner_texts()
    assert pages_of(page) == 5 and sorted(names) == sorted(campaign.issued().targets)


def test_the_page_for_outsiders_gives_no_place_plan_or_seed_away(park, raw, tmp_path):
    text = rc.write_report(park, tmp_path / "y.html", "2026", share=True).read_text()
    state = park.state()
    assert not any(name in text for name in [*state.park.ids, "Ford", "918273645", "<script"])
    assert not re.search(r"102\.\d{3}|4\.[012]\d{3}|data:image/j", text)
    found = sum(",2026-" in row for row in (raw / "events.csv").read_text().splitlines())
    assert f"{found:,} finds" in text


def test_the_page_for_outsiders_is_the_same_wherever_the_places_are(write, tmp_path):
    pages = []
    for k, (prefix, lon) in enumerate((("a", 30), ("zz", -60))):
        rng, folder = np.random.default_rng(0), tmp_path / str(k)
        points = [{"type": "Point", "coordinates": [lon + i * (k + 1) / 99, k]} for i in range(9)]
        features = [
            {"type": "Feature", "geometry": at, "properties": {"id": f"{prefix}{i}", "pig": i + 1}}
            for i, at in enumerate(points)
        ]
        cells = write("c.geojson", json.dumps({"type": "FeatureCollection", "features": features}))
        campaign = rc.Campaign.create(
            folder / "p.campaign", cells, rank="pig", budget=4 + k, seed=k
        )
        rows = [
            f"2025-{m:02},{prefix}{i},2,{rng.poisson(1)}" for m in range(1, 13) for i in range(7)
        ]
        campaign.record(write("log.csv", "\n".join(["date,id,km,found", *rows])))
        campaign.plan(out=folder / "plan.csv")
        pages.append(rc.write_report(campaign, folder / "y.html", share=True).read_text())
    assert pages[0] == pages[1] and "62%" in pages[0]  # 1 + … + 7 of 1 + … + 9


def test_a_year_keeps_its_totals_when_locations_are_retired(write, tmp_path):
    cells = write("c.csv", "id,pig\na,1\nb,2\nc,3")
    campaign = rc.Campaign.create(tmp_path / "p.campaign", cells, rank="pig", budget=4)
    rows = [f"2025-{m:02},{name},2,{int(m > 1)}" for m in range(1, 13) for name in "abc"]
    campaign.record(write("log.csv", "\n".join(["date,id,km,found", *rows])))
    campaign.set(locations=write("fewer.csv", "id,pig\na,1\nb,2"))
    sums = overview(campaign.state(), "2025")
    assert (sums.effort, sums.finds) == (72, 33)
    # No finds in 6 km leave room for -ln(0.05) = 3.0 of them.
    assert sums.points[0].rate == pytest.approx((0, 0, 2.996 / 6), abs=1e-3)


def test_coverage_is_not_given_of_places_that_have_been_redrawn(campaign, write, tmp_path):
    campaign.set(write("new.csv", "id,tiger,deer,pig\nX,1,1,1\nY,2,1,1\n"))
    page = rc.write_report(campaign, tmp_path / "r.html", share=True).read_text("utf-8")
    assert "since been redrawn" in page and "At least once" not in page


@pytest.mark.parametrize("policy", POLICIES)
def test_the_report_gives_the_rankings_share_only_where_the_policy_heeds_it(
    campaign, tmp_path, policy
):
    campaign.set(policy=policy)
    heeds = (campaign.plan(reward_weight=0).weights != campaign.plan(reward_weight=1).weights).any()
    page = rc.write_report(campaign, tmp_path / "r.html").read_text("utf-8")
    assert ("counts for 20% of the aim" in page) == heeds
