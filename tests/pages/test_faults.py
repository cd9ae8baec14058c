"""Two tabs, double clicks, slow answers and commands run meanwhile; and forms that tell no lies."""

import re
from datetime import date
from urllib.parse import urlsplit

import pytest

import rankedcucb as rc

expect = pytest.importorskip("playwright.sync_api").expect
MARCH = "date,id,km,found\n2025-03-05,A,2,1\n2025-03-06,B,1,0"
CHANGED = "The campaign has changed meanwhile"


@pytest.fixture
def app(campaign, open_app):
    return open_app()


def preview_log(app, path):
    app.press("Record patrols")
    app.press("A patrol log")
    app.choose("log", path)
    app.press("See what will change")


def test_a_double_click_undoes_one_change_and_only_after_asking(campaign, write, open_app):
    campaign.record(write("march.csv", MARCH))
    app = open_app()
    app.button("Undo").dblclick()
    expect(app.page.locator("#question")).to_contain_text("Would undo: Recorded march.csv")
    assert campaign.status()["imports"] == 2
    app.button("Confirm").dblclick()
    expect(app.page.locator("#message")).to_contain_text("Undid")
    assert campaign.status()["imports"] == 1


def test_a_tab_that_is_out_of_date_undoes_nothing(app, campaign, open_app, write):
    other = open_app()
    preview_log(other, write("march.csv", MARCH))
    other.press("Confirm")
    app.press("Undo")
    assert CHANGED in app.error and "march.csv" in app.text("#last")
    assert campaign.status()["imports"] == 2


def test_a_command_between_question_and_answer_stops_a_withdrawal(app, campaign):
    app.press("Record patrols")
    app.press("Withdraw import 1")
    assert "effort -13, finds -6" in app.text("#question")
    campaign.set(budget=5)
    app.press("Confirm")
    assert CHANGED in app.error and campaign.status()["imports"] == 1
    app.press("Withdraw import 1")
    app.press("Confirm")
    assert campaign.status()["imports"] == 0


def test_stale_settings_revert_nothing_and_keep_what_was_typed(app, campaign):
    app.press("Settings")
    app.press("4. Effort")
    app.fill(max_effort="3")
    campaign.set(budget=5)
    app.press("Save settings")
    assert CHANGED in app.error
    assert (app.field("budget").input_value(), app.field("max_effort").input_value()) == ("5", "3")
    app.press("Save settings")
    assert app.text("#question").count("(was") == 1
    app.press("Confirm")
    assert [campaign.status()["settings"][name] for name in ("budget", "max_effort")] == [5, 3]


def test_a_stale_preview_or_download_is_refused(app, campaign, write):
    campaign.set(budget=5)
    app.press("Download the trial")
    assert CHANGED in app.error and "5 units" in app.text("#summary")
    preview_log(app, write("march.csv", MARCH))
    campaign.withdraw(1)
    app.press("Confirm")
    assert CHANGED in app.error and campaign.status()["imports"] == 0


def test_a_slow_preview_of_an_earlier_form_cannot_be_confirmed(app, write):
    app.press("Record patrols")
    app.press("A patrol log")
    app.choose("log", write("march.csv", MARCH))
    held = []
    app.page.route("**/do/record", lambda route: held.append(route))
    app.button("See what will change").press("Enter")
    expect(app.page.locator("#busy")).to_contain_text("Checking")
    app.field("no_finds").check()
    held[0].continue_()
    app.settle()
    expect(app.page.locator("#from-log .confirm")).to_be_hidden()


def test_a_plan_that_is_slow_to_come_cannot_be_issued_unseen(app, campaign):
    held = []
    app.page.route("**/do/plan", lambda route: held.append(route), times=1)
    app.page.locator("#slider").press("End")
    app.page.locator("#slider").press("Home")
    app.button("Issue this plan").press("Enter")
    assert "still being made" in app.error and not campaign.status()["plans_issued"]
    held[0].continue_()
    expect(app.page.locator("#planned")).not_to_have_class("coming")
    app.press("Issue this plan")
    assert campaign.issued().about["changes"] == {"reward_weight": 1}


def test_papers_are_of_the_issued_plan_and_a_trial_never_replaces_it(app, campaign, write):
    expect(app.button("Report for the warden")).to_be_hidden()
    app.press("Issue this plan")
    issued, first = campaign.issued(), app.download("Download").path().read_bytes()
    app.page.locator("#slider").press("End")
    expect(app.page.locator("#standing")).to_contain_text("This is a trial. It differs")
    assert app.download("Download the trial").suggested_filename == "trial-plan-2025-03.xlsx"
    assert len(app.download("Download").path().read_bytes()) == pytest.approx(len(first), abs=9)
    assert "The plan was issued on" in app.download("Report for the warden").path().read_text()
    app.press("Issue this one instead")
    assert "It replaces the plan for 2025-03" in app.text("#question")
    app.press("Cancel")
    assert campaign.issued() == issued
    rows = "".join(
        f"2025-03-09,{name},{effort},0\n" for name, (effort, _) in issued.targets.items()
    )
    campaign.record(write("done.csv", "date,id,km,found\n" + rows))
    assert campaign.reviews()[0].as_planned == campaign.reviews()[0].planned


def test_the_period_that_is_under_way_stays_at_hand(empty, open_app, write, tmp_path):
    today = date.today()
    empty.plan(out=tmp_path / "plan.csv")
    empty.record(write("now.csv", f"date,id,km,found\n{today.replace(day=1)},A,1,0"))
    app = open_app()
    assert f"{today:%B %Y}" in app.text("#summary") and "issued plan" in app.text("#standing")
    app.press("Look back")
    is_last_day = date.fromordinal(today.toordinal() + 1).day == 1
    assert "unfinished" in app.text("#reviews") or is_last_day


def test_ranks_outlast_other_edits_and_no_field_has_a_grey_hint(open_app, cells):
    app = open_app()
    app.choose("locations", cells)
    app.press("Next")
    app.page.select_option("[data-role=pig]", "1")
    app.press("Back")
    app.more()
    app.fill(crs="EPSG:32737")
    app.choose("locations", cells)
    app.press("Next")
    assert app.page.locator("[data-role=pig]").input_value() == "1"
    assert app.page.locator("[placeholder]").count() == 0
    app.press("4. Effort")
    assert [app.field(name).input_value() for name in ("step", "max_effort", "every", "unit")] == [
        "1",
        "10",
        "month",
        "",
    ]


def test_the_values_that_a_form_shows_are_those_that_hold(open_app, cells, tmp_path):
    app = open_app()
    app.choose("locations", cells)
    app.press("Next")
    app.page.select_option("[data-role=pig]", "1")
    app.press("4. Effort")
    app.fill(budget="20", step="2")
    app.press("Create the campaign")
    assert rc.Campaign(tmp_path / "park.campaign").state().problem.max_effort == 10


def test_an_order_of_dates_is_asked_for_again(app, write):
    preview_log(app, write("a.csv", "date,id,km,found\n03/04/2025,A,2,0"))
    app.field("date_order").select_option("day-first")
    app.press("See what will change")
    assert "for 2025-04" in app.text("#from-log .outcome")
    app.choose("log", write("b.csv", "date,id,km,found\n05/06/2025,A,2,0"))
    app.press("See what will change")
    assert "“Date order”" in app.error
    expect(app.field("date_order")).to_be_focused()


def test_floors_that_cannot_hold_are_not_saved(app, campaign):
    app.press("Settings")
    app.press("2. Ranking")
    app.more()
    app.fill(floors="tiger=100%,pig=100%")
    app.press("1. Park")
    app.press("Save settings")
    assert "No plan can keep" in app.error and not campaign.status()["settings"]["floors"]
    expect(app.field("floors")).to_be_focused()


def test_clearing_the_columns_of_position_restores_the_default(odd_cells, tmp_path, open_app):
    rc.Campaign.create(
        tmp_path / "park.campaign", odd_cells, rank="pig", budget=2, coords="lon,lat"
    )
    app = open_app()
    app.press("Settings")
    app.more()
    app.fill(coords="")
    app.press("Save settings")
    app.press("Confirm")
    expect(app.page.locator("#map")).to_be_visible()


def test_fewer_locations_are_previewed(app, campaign, write):
    app.press("Settings")
    app.choose("locations", write("two.csv", "id,tiger,deer,pig\nA,1,1,1\nB,2,2,2"))
    app.press("Save settings")
    assert "3 retired" in app.text("#question") and campaign.status()["locations"] == 5


@pytest.mark.parametrize(
    ("text", "field", "label"),
    [
        (
            "date,id,km,found\n2025-05-01,A,1,0\n2025-05-01,Z,1,0",
            "skip_unknown",
            "unknown locations”",
        ),
        ("<?xml version='1.0'?>" + "<a b='c'/>" * 99, "log", "log.csv"),
    ],
)
def test_a_refusal_is_in_the_pages_words(app, write, text, field, label):
    preview_log(app, write("log.csv", text))
    assert label in app.error and not re.search("--|<a b", app.error)
    expect(app.field(field)).to_have_attribute("aria-invalid", "true")


def test_a_preview_shows_no_people(app, write):
    text = "Leader,date,id,km,found,Comment\nPRIVATE,2025-05-01,A,1,0,PRIVATE"
    preview_log(app, write("log.csv", text))
    assert "2025-05-01" in app.text(".preview") and "PRIVATE" not in app.page.content()


def test_the_map_outlasts_a_resize_on_another_tab(odd_cells, tmp_path, open_app):
    rc.Campaign.create(tmp_path / "park.campaign", odd_cells, rank="pig", budget=2)
    app = open_app()
    app.press("Settings")
    app.page.set_viewport_size({"width": 700, "height": 600})
    app.press("Plan")
    app.page.wait_for_function(
        """() => { const canvas = document.querySelector("#map canvas");
        return canvas.width < 900 && canvas.getContext("2d").getImageData(0, 0, canvas.width,
        canvas.height).data.some(Boolean); }"""
    )


def test_looking_up_a_place_and_opening_one_that_a_column_closes(write, tmp_path, open_app):
    cells = write("c.csv", "id,pig,flooded\nT20,1,yes\nT21,2,no")
    rc.Campaign.create(tmp_path / "park.campaign", cells, rank="pig", budget=2, closed="flooded")
    app = open_app()
    app.page.fill("#find", "t20")
    app.press("Open it again")
    assert 'closed by the column "flooded"' in app.error
    app.page.fill("#find", "Z99")
    assert app.text("#why") == "No location is called “Z99”."
    expect(app.page.locator("#rule")).to_be_hidden()


def test_with_a_cap_on_losses_the_slider_still_leads_to_the_top_group(campaign, open_app):
    campaign.set(rank="pig,deer,tiger", max_loss="2%")
    app, helps = open_app(), []
    for key in ("Home", "End"):
        app.page.locator("#slider").press(key)
        expect(app.page.locator("#planned")).not_to_have_class("coming")
        helps.append(float(re.search(r"by (\S+)%", app.text("#summary"))[1]))
    assert helps[1] > helps[0] and "at most 50%" in app.text("#balance")


def test_after_a_restart_the_page_asks_for_the_new_link(campaign, serve, page):
    link, server = serve()
    page.goto(link)
    expect(page.locator("#summary")).to_contain_text("March")
    server.terminate()
    server.wait()
    serve("--port", str(urlsplit(link).port))
    page.click("#undo")
    expect(page.locator(".error")).to_contain_text("Open the new link")


@pytest.mark.parametrize("tab", ["Plan", "Record patrols", "Look back", "Settings"])
def test_each_tab_fits_a_phone_and_names_no_option(app, tab):
    app.page.set_viewport_size({"width": 360, "height": 700})
    app.press(tab)
    app.page.evaluate("all('details').forEach((each) => (each.open = true))")
    assert app.page.evaluate("document.documentElement.scrollWidth") <= 360
    assert not re.search(
        r"--[a-z]|\b(max|reward|budget|closed)_", app.page.locator("main").text_content()
    )


def test_an_issued_plan_can_be_had_where_no_trial_can_be_made(campaign, open_app):
    campaign.issue(campaign.plan("2025-03"))
    campaign.set(every="week")
    app = open_app()
    app.field("period").select_option(label="2025-03 (issued)")
    app.settle()
    assert "longer than" in app.error
    assert app.download("Download").suggested_filename == "plan-2025-03.xlsx"
    assert app.download("Sheets for patrols").suggested_filename == "sheets-2025-03.html"


def test_saving_waits_for_a_file_that_is_still_on_its_way(app, campaign, write):
    app.press("Settings")
    held = []
    app.page.route("**/upload*", lambda route: held.append(route), times=1)
    app.field("locations").set_input_files(write("one.csv", "id,tiger,deer,pig\nA,1,2,1\nB,2,1,1"))
    expect(app.page.locator("#busy")).to_contain_text("Reading")
    app.button("Save settings").press("Enter")
    held[0].continue_()
    expect(app.page.locator("#question")).to_contain_text("retire")


def test_a_group_keeps_its_rank_however_its_column_was_named(open_app, write, tmp_path):
    cells = write("cells.csv", "id,Tiger (n/km2),pig\nA,1,2\nB,2,1\n")
    rc.Campaign.create(tmp_path / "park.campaign", cells, rank="tiger,pig", budget=2)
    app = open_app()
    app.press("Settings")
    assert app.page.locator('[data-role="Tiger (n/km2)"]').input_value() == "1"


def test_a_trial_shows_the_limits_that_it_has(campaign, open_app):
    campaign.set(max_effort="none", budget_in="jan-dec=6")
    page = open_app().page
    expect(page.locator("#trial [name=budget]")).to_have_value("6")
    page.locator("#trial details").first.evaluate("part => part.open = true")
    page.fill("#trial [name=step]", "2")
    page.press("#trial [name=step]", "Enter")
    expect(page.locator("#trial [name=max_effort]")).to_have_value("20")


def test_issuing_a_plan_says_that_it_was_issued(app):
    app.press("Issue this plan")
    expect(app.page.locator("#message")).to_contain_text("Issued the plan")
