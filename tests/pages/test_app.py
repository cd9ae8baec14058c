"""The app, from a park's raw files to its routes and on through the next month."""

import csv
import json
import zipfile

import pytest

import rankedcucb as rc

expect = pytest.importorskip("playwright.sync_api").expect


def test_from_a_boundary_to_routes_and_through_the_next_month(open_app, raw, tmp_path):
    app = open_app()
    page = app.page
    app.choose("locations", raw / "boundary.geojson")
    app.choose("layer", raw / "species.tif")
    assert "289 locations" in app.text("#draft-notes") and "tiger" in app.text("#draft-legend")
    app.press("Next")
    for group, rank in (("tiger", "1"), ("elephant", "2"), ("gaur", "2")):
        page.select_option(f"[data-role={group}]", rank)
    app.fill(threats="logging=0.5:tiger")
    app.press("Next")
    app.choose("posts_file", raw / "posts.csv")
    for name, file in (("elevation", "elevation.tif"), ("barriers", "water.geojson")):
        app.choose(name, raw / file)
    app.press("Place a post on the map")
    page.keyboard.press("ArrowLeft")
    page.wait_for_timeout(400)
    page.keyboard.press("Enter")
    page.keyboard.type("West camp")
    app.press("Next")
    expect(app.field("budget")).to_have_count(0)
    app.press("Create the campaign")
    assert "20 routes" in app.text("#summary") and "West camp" in app.text("#details")
    campaign = rc.Campaign(tmp_path / "park.campaign")
    assert campaign.status()["settings"]["rank"] == [["tiger"], ["elephant", "gaur"]]

    app.press("Record patrols")
    app.choose("tracks", raw / "tracks.csv")
    app.choose("events", raw / "events.csv")
    app.press("See what will change")
    page.get_by_label("Snare", exact=True).check()
    page.get_by_label("Logging", exact=True).check()
    app.press("See what will change")
    assert "track" in app.text("#traces-legend") and campaign.status()["imports"] == 0
    app.press("Confirm")
    assert set(campaign.status()["finds_by_kind"]) == {"snare", "logging"}

    app.press("Plan")
    assert "January 2027" in app.text("#summary")
    app.press("Issue this plan")
    with zipfile.ZipFile(app.download("Download").path()) as archive:
        assert len(archive.namelist()) == 5
        archive.extractall(tmp_path / "gps")
    assert app.download("Sheets for patrols").path().read_text().count('class="sheet"') == 20

    app.press("Record patrols")
    app.choose("tracks", *sorted((tmp_path / "gps").iterdir()))
    app.field("no_finds").check()
    app.press("See what will change")
    assert "“Date or period”" in app.error
    app.fill(period="2027-01")
    page.locator("#from-tracks [name=trust_dates]").check()
    app.press("See what will change")
    app.press("Confirm")
    app.press("Look back")
    assert "planned, and at least half done" in app.text("#reviews")
    (review,) = campaign.reviews()
    assert review.as_planned > 0.7 * review.planned and review.elsewhere < 1
    app.press("Plan")
    page.select_option("[name=period]:visible", "2027-02")
    expect(page.locator("#summary")).to_contain_text("February 2027")


def test_a_table_with_odd_names_and_sectors(open_app, odd_cells, odd_names, write, tmp_path):
    app = open_app()
    page = app.page
    app.choose("locations", odd_cells)
    app.press("Next")
    page.select_option("[data-role='<i>虎</i>']", "1")
    page.select_option("[data-role=pig]", "2")
    app.press("4. Effort")
    app.fill(budget="4", max_effort="2", sector="post")
    app.press("Create the campaign")
    assert "<i>虎</i>" in app.text("#summary")
    assert "By sector" in app.text("#details") and odd_names[1] in app.text("#details")

    page.fill("#find", odd_names[0])
    app.press("Close it to patrols")
    assert "it is closed" in app.text("#why")
    page.fill("#find", "e")
    app.press("Require a visit")
    assert "Must be visited (1): E" in app.text("#details")
    app.press("There were more, or less?")
    assert "+20%" in app.text("#answer")

    app.press("Issue this plan")
    with zipfile.ZipFile(app.download("Download").path()) as archive:
        assert any(name.endswith("-老虎谷.gpx") for name in archive.namelist())
    for suffix in (".xlsx", ".geojson", ".gpkg", ".kml", ".csv"):
        page.select_option("#issued-format", f"plan {suffix}")
        path = app.download("Download").path()
        assert path.stat().st_size > 200
    rows = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    issued = rc.Campaign(tmp_path / "park.campaign").issued()
    assert [float(row["effort"]) for row in rows] == issued.columns["effort"]
    assert page.locator("main img").count() == 0


def test_looking_back_and_restoring(campaign, open_app, write):
    app = open_app()
    app.press("Look back")
    app.choose("plan", write("mine.csv", "id,km\nA,6\nB,3"))
    app.press("Score it")
    assert "costs 9, the budget is 8" in app.text("#score") and "max_effort" not in app.text(
        "#score"
    )
    app.press("Test them on the past")
    assert "too short" in app.text("#backtest")
    assert "6 finds" in app.download("Download the page").path().read_text()
    data, before = app.download("Download all data").path().read_bytes(), campaign.status()
    campaign.path.unlink()
    app = open_app()
    app.page.get_by_text("Or restore").press("Enter")
    app.choose("export", write("data.zip", data))
    assert campaign.status() == before and "March 2025" in app.text("#summary")


def test_the_demo_opens_and_leaves_nothing(open_app, tmp_path):
    app = open_app()
    app.press("Open the demo park")
    assert "16 routes" in app.text("#summary") and "trail" in app.text("#legend")
    app.page.locator("#slider").evaluate("slider => { slider.value = 90; slider.oninput(); }")
    assert "Finding routes" in app.text("#legend")
    expect(app.page.locator("#legend")).to_contain_text("Planned effort")
    app.press("Leave the demo")
    expect(app.button("Open the demo park")).to_be_visible()
    assert not list(tmp_path.iterdir())


def test_a_shapefile_may_come_as_its_several_files(open_app, tmp_path, write):
    import pyogrio
    import shapely

    outline = shapely.to_wkb([shapely.box(30, 0, 30.05, 0.05)])
    pyogrio.raw.write(tmp_path / "b.shp", outline, [], [], crs="EPSG:4326", geometry_type="Polygon")
    nests = {"type": "MultiPoint", "coordinates": [[30.01, 0.01], [30.02, 0.01]]}
    app = open_app()
    app.choose("layer", write("nests.geojson", json.dumps(nests)))
    app.choose("locations", *tmp_path.glob("b.*"))
    assert "nests_km" in app.text("#draft-notes")
