import pytest

import rankedcucb as rc

expect = pytest.importorskip("playwright.sync_api").expect


def test_report_shows_odd_names_as_text_and_explains_a_click(
    page, odd_cells, odd_names, write, tmp_path
):
    campaign = rc.Campaign.create(
        tmp_path / "a.campaign",
        odd_cells,
        rank="<i>虎</i>,pig",
        budget=6,
        max_effort=2,
        sector="post",
        closed="E",
        seed=0,
    )
    campaign.plan("2025-01", out=tmp_path / "plan.csv")
    campaign.record(
        write("log.csv", f"date,id,km,found\n2025-01-09,{odd_names[0]},3,4\n2025-01-09,E,1,0")
    )
    page.goto(rc.write_report(campaign, tmp_path / "report.html").as_uri())

    expect(page.locator(".summary p")).to_have_count(3)
    expect(page.locator(".summary")).to_contain_text(odd_names[0])
    expect(page.locator(".sheet h2")).to_have_text(
        [f"Targets for 2025-02: {name}" for name in odd_names[:2]]
    )
    expect(page.locator("section:has(h2:text('Planned against done')) td").nth(2)).to_have_text("2")
    assert page.locator("main img").count() == 0
    page.select_option("#layer", "<i>虎</i>")
    expect(page.locator("#legend")).to_contain_text("park's mean")
    expect(page.locator(".leaflet-control-scale")).to_contain_text("m")
    page.fill("#find", "E")
    expect(page.locator("#why")).to_contain_text("Not chosen, because it is closed")
    page.focus("#map")
    page.keyboard.press("Enter")
    expect(page.locator("#why h3")).to_have_text(odd_names[2])
    frame = page.locator("#map").bounding_box()
    page.click("#map", position={"x": 47, "y": frame["height"] / 2 + (frame["width"] - 94) / 8})
    expect(page.locator("#why h3")).to_have_text(odd_names[0])


def test_without_positions_a_table_stands_in_and_fits_a_phone(page, campaign, tmp_path):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(rc.write_report(campaign.path, tmp_path / "report.html").as_uri())
    expect(page.locator("#map")).to_be_hidden()
    expect(page.locator(".where table")).to_contain_text("record")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
