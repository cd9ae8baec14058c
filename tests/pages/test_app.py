import csv
import http.client
import json
from urllib.parse import urlsplit

import pytest

import rankedcucb as rc

expect = pytest.importorskip("playwright.sync_api").expect


def test_the_whole_cycle(page, link, odd_cells, odd_names, write, tmp_path):
    def press(name):
        page.get_by_role("button", name=name, exact=True).first.press("Enter")

    page.goto(link)
    page.set_input_files("[name=locations]", odd_cells)
    expect(page.locator("#setup .preview")).to_contain_text(odd_names[0])
    page.select_option("[data-column='<i>虎</i>']", "1")
    page.select_option("[data-column=pig]", "2")
    page.fill("[name=budget]", "six")
    press("Create the campaign")
    expect(page.locator("label:has([name=budget]) + .error")).to_have_text(
        'budget is "six", which is not a number.'
    )
    page.fill("[name=budget]", "4")
    page.fill("[name=max_effort]", "2")
    press("Create the campaign")
    expect(page.locator("#summary")).to_contain_text("<i>虎</i>")
    campaign = rc.Campaign(tmp_path / "park.campaign")

    press("Record patrols")
    text = f"when,id,km,found\n2025-01-09,{odd_names[0]},4,4\n"
    text += "2025-01-09,E,4,5\n2025-01-09,D,4,5\n2025-01-09,Z,1,0"
    page.set_input_files("[name=log]", write("log.csv", text))
    page.select_option("#from-log [name=date]", "when")
    press("See what will change")
    expect(page.locator("label:has([name=skip_unknown]) + .error")).to_contain_text(
        'log.csv, row 5, column "id"'
    )
    page.check("[name=skip_unknown]")
    press("See what will change")
    expect(page.locator("#from-log .outcome")).to_contain_text("effort +12, finds +14")
    assert campaign.status()["total_finds"] == 0
    press("Confirm")
    expect(page.locator("#summary")).to_contain_text("In 2025-02")

    page.locator("#slider").press("Home")
    expect(page.locator("#summary")).to_contain_text("costs no finds")
    expect(page.locator("#benefits tr").nth(1)).to_contain_text("+0.0%")
    page.locator("#slider").press("End")
    expect(page.locator("#benefits tr").nth(1)).not_to_contain_text("+0.0%")
    page.fill("#find", odd_names[0])
    press("Close it")
    expect(page.locator("#why")).to_contain_text("it is closed")
    page.fill("#find", "E")
    press("Require a visit")
    expect(page.locator("#why")).to_contain_text("a visit is required")

    for name in ("XLSX", "GEOJSON", "GPKG", "KML", "GPX", "Report", "CSV"):
        with page.expect_download() as download:
            press(name)
        assert download.value.path().stat().st_size > 200
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    plan = campaign.plan(reward_weight=0)
    assert {row["location"]: float(row["effort"]) for row in rows} == dict(
        zip(plan.locations, plan.effort, strict=True)
    )

    press("Undo")
    expect(page.locator("#message")).to_contain_text("Undid: Set require")
    press("Settings")
    page.select_option("[data-column=pig]", "1")
    press("Save settings")
    expect(page.locator("#message")).to_contain_text("Set rank.")
    assert campaign.status()["settings"]["rank"] == [["<i>虎</i>", "pig"]]
    assert page.locator("main img").count() == 0


def test_tracks_onto_an_uploaded_map(page, link, write):
    square = {
        "type": "Polygon",
        "coordinates": [[[30, 0], [30.1, 0], [30.1, 0.1], [30, 0.1], [30, 0]]],
    }
    feature = {"type": "Feature", "geometry": square, "properties": {"id": "A", "tiger": 1}}
    page.goto(link)
    page.set_input_files("[name=locations]", write("a.geojson", json.dumps(feature)))
    page.select_option("[data-column=tiger]", "1")
    page.fill("[name=budget]", "4")
    page.click("#save")
    page.click("[data-tab=record]")
    fixes = write(
        "t.csv",
        "team,time,lon,lat\nSECRET,2025-03-10 08:00,30.01,0.01\nSECRET,2025-03-10 09:00,30.02,0.01",
    )
    page.set_input_files("[name=tracks]", fixes)
    expect(page.locator("[name=track] option")).to_have_count(5)
    page.click("#from-tracks .check")
    expect(page.locator("label:has([name=no_finds]) + .error")).to_be_visible()
    page.check("#from-tracks [name=no_finds]")
    page.click("#from-tracks .check")
    page.click("#from-tracks .confirm")
    expect(page.locator("#message")).to_contain_text("1.11 km used")
    assert "SECRET" not in page.content()


def request(link, path, body=b"{}", **headers):
    address = urlsplit(link)
    connection = http.client.HTTPConnection(address.hostname, address.port)
    connection.request("POST", path, body, {"X-Token": address.query.partition("=")[2]} | headers)
    with connection.getresponse() as response:
        return response.status, response.read()


def test_only_the_apps_own_page_is_served_and_names_no_path(link, cells, tmp_path):
    assert link.startswith("http://127.0.0.1:") and request(link, "/do/state")[0] == 200
    for headers in (
        {"X-Token": "wrong"},
        {"X-Token": ""},
        {"Host": "park.example"},
        {"Origin": "http://park.example"},
    ):
        assert request(link, "/do/state", **headers)[0] == 403
    assert request(link, "/do/campaign")[0] == 404
    assert request(link, "/do/state", **{"Content-Length": "2000000"})[0] == 413
    assert b"too large" in request(link, "/upload?name=a.csv", **{"Content-Length": "600000000"})[1]

    form = {"locations": [str(cells)], "rank": "tiger", "budget": 1}
    assert b"no longer here" in request(link, "/do/save", json.dumps(form))[1]
    assert request(link, f"/upload?name={tmp_path}/planted.csv", b"x")[0] == 200
    assert [path.name for path in tmp_path.iterdir()] == ["cells.csv"]
