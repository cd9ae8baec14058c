import json
import subprocess
import sys


def test_three_commands_give_a_plan_and_the_same_one_twice(run, cells, log, tmp_path):
    path, out = tmp_path / "a.campaign", tmp_path / "plan.csv"
    created = run("init", path, "--locations", cells, "--rank", "tiger,deer=pig", "--budget", 20)
    assert created.status == 0 and "+0.500" in created.out
    assert run("record", path, log).status == run("record", path, log).status == 0
    first, written = run("plan", path, "--out", out), out.read_bytes()
    assert "Budget used: 20 of 20" in first.out and "Reward only" in first.out
    assert first.out.startswith(run("plan", path, "--out", out).out) and out.read_bytes() == written
    status = json.loads(run("status", path, "--json").out)
    assert [status[k] for k in ("locations", "periods", "total_effort", "total_finds")] == [
        5,
        2,
        13,
        6,
    ]


def test_set_undo_tradeoff_score_and_backtest(run, campaign, write):
    assert run("set", campaign.path, "--budget", 5, "--floor", "pig=40%").status == 0
    assert "pig=0.4" in run("status", campaign.path).out
    assert "Reward weight" in run("plan", campaign.path, "--tradeoff").out
    assert (
        "costs 7, the budget is 5"
        in run("score", campaign.path, write("p.csv", "id,km\nA,4\nB,3")).out
    )
    assert "Undid: Set budget, floors" in run("undo", campaign.path).out
    assert json.loads(run("backtest", campaign.path, "--json").out)["enough_history"] is False


def test_imports_withdraw_restore_and_an_issued_plan_again(run, campaign, tmp_path):
    path, out, copy = campaign.path, tmp_path / "plan.csv", tmp_path / "copy"
    assert [held["number"] for held in json.loads(run("imports", path, "--json").out)] == [1]
    assert "log.csv  2025-01-04 to 2025-02-14  rows: 6" in run("imports", path).out
    assert "No plan has been issued" in run("plan", path, "--issued").err
    run("plan", path, "--out", out)
    assert "effort -13, finds -6" in run("withdraw", path, 1).out
    run("export", path, "--out", tmp_path / "out")
    assert "0 imports and 1 issued plan" in run("restore", tmp_path / "out", copy).out
    assert "never overwrites" in run("restore", tmp_path / "out", copy).err
    assert "Plan for 2025-03, as issued" in run("plan", copy, "--issued", "--out", out).out
    assert "stays as it is" in run("plan", copy, "--issued", "--budget", 3).err


def test_a_refusal_goes_to_standard_error_and_changes_nothing(run, campaign, write):
    before = campaign.path.read_bytes()
    refused = run("record", campaign.path, write("bad.csv", "date,id,km,found\n2025-05-01,A,-2,0"))
    assert (refused.status, refused.out) == (1, "")
    assert 'bad.csv, row 2, column "km": "-2" is negative' in refused.err
    assert campaign.path.read_bytes() == before


def test_users_text_cannot_drive_the_terminal(run, write, tmp_path):
    cells = write(
        "odd.csv", "id,tiger\n\x1b[2J[bold]x,1\n" + "".join(f"c{k},0\n" for k in range(99))
    )
    run("init", tmp_path / "a", "--locations", cells, "--rank", "tiger", "--budget", 3)
    out = run("plan", tmp_path / "a").out
    assert "\x1b" not in out and r"\x1b[2J[bold]x" in out


def test_simulate_from_a_table_and_from_a_campaign(run, campaign, write, tmp_path):
    curves = write("curves.csv", "id,tiger,at_5,at_10\na,1,0.1,0.2\nb,1,0.5,0.6")
    short = ["--seeds", 2, "--rounds", 5, "--policies", "optimum,even"]
    own = run(
        "simulate",
        "--scenario",
        curves,
        "--rank",
        "tiger",
        "--budget",
        5,
        *short,
        "--out",
        tmp_path / "a",
    )
    assert "optimum 0.8 0 ± 0 0.40 0.50" in " ".join(own.out.split())
    drawn = run("simulate", "--from", campaign.path, *short, "--out", tmp_path / "b")
    assert "a simulation under our own model" in drawn.out


def test_the_demo_runs_again_but_spares_files_that_were_edited(run, tmp_path):
    first = run("demo", "--out", tmp_path)
    assert first.status == 0 and "synthetic" in first.out and "PooledUCB" in first.out
    assert run("demo", "--out", tmp_path).out == first.out
    (tmp_path / "log.csv").write_text("mine")
    assert run("demo", "--out", tmp_path).status == 1
    assert (tmp_path / "log.csv").read_text() == "mine"


def test_help_and_status_load_no_heavy_library(campaign):
    code = (
        "import sys; from rankedcucb.cli import main; main(['--help']);"
        "main(['status', sys.argv[1]]); sys.exit('numpy' in sys.modules)"
    )
    assert (
        subprocess.run([sys.executable, "-c", code, campaign.path], capture_output=True).returncode
        == 0
    )
