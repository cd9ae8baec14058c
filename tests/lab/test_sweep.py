import csv
import json
import socket
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

import rankedcucb as rc

SWEEP = {
    "policies": ["pooled", "as-published", "random"], "reward_weights": [0.3, 0.8], "seeds": 3,
    "rounds": 12, "locations": 12, "figures": False,
}  # fmt: skip


def outputs(folder):
    return [
        (folder / name).read_bytes() for name in ("results.csv", "summary.csv", "settings.json")
    ]


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    return rc.sweep(out=tmp_path_factory.mktemp("alone"), **SWEEP)


def test_rows_and_summary_agree_with_single_runs(alone):
    rows = list(csv.DictReader((alone.folder / "results.csv").read_text().splitlines()))
    assert len(rows) == 3 * 2 * 3 * 12
    runs = [
        rc.simulate("random", rounds=12, seed=s, locations=12, reward_weight=0.8) for s in range(3)
    ]
    assert [float(row["benefit_4"]) for row in rows[-12:]] == pytest.approx(runs[2].benefit[:, 4])
    totals = [run.regret.sum() for run in runs]
    assert alone.summary[-1]["total_regret"] == pytest.approx(np.mean(totals))
    assert alone.summary[-1]["total_regret_se"] == pytest.approx(np.std(totals, ddof=1) / 3**0.5)
    assert json.loads(outputs(alone.folder)[2])["versions"]["rankedcucb"] == rc.__version__


def test_two_jobs_give_the_same_bytes(alone, tmp_path):
    rc.sweep(out=tmp_path, jobs=2, **SWEEP)
    assert outputs(tmp_path) == outputs(alone.folder)


def test_an_interrupted_sweep_resumes(alone, tmp_path):
    def interrupt(done, total):
        if done == 7:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        rc.sweep(out=tmp_path, progress=interrupt, **SWEEP)
    seen = []
    rc.sweep(out=tmp_path, progress=lambda done, total: seen.append(done), **SWEEP)
    assert seen == list(range(7, 19)) and outputs(tmp_path) == outputs(alone.folder)
    with pytest.raises(rc.InputError, match='differs in "rounds"'):
        rc.sweep(out=tmp_path, **SWEEP | {"rounds": 13})


def test_dask_gives_the_same_bytes_although_a_worker_is_killed(alone, tmp_path):
    distributed = pytest.importorskip("distributed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address, dask = f"tcp://127.0.0.1:{port}", [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    commands = [[*dask, "scheduler", "--port", str(port), *local]]
    commands += [[*dask, "worker", address, "--nthreads", "1", "--no-nanny", *local]] * 2
    processes = [subprocess.Popen(c, cwd=tmp_path, stderr=subprocess.DEVNULL) for c in commands]
    try:
        with distributed.Client(address, timeout=90) as client:
            client.wait_for_workers(2, timeout=90)

        def kill(done, total):
            if done == 4:
                processes[1].kill()

        rc.sweep(out=tmp_path / "out", scheduler=address, progress=kill, **SWEEP)
        assert processes[1].poll() is not None
    finally:
        for process in processes:
            process.kill()
            process.wait()
    assert outputs(tmp_path / "out") == outputs(alone.folder)


def test_own_policy_and_scenario_need_no_registration(tmp_path):
    def two_places(rng):
        return rc.World(rc.Problem([[1], [1]], budget=1, max_effort=1), [[0, 0.2], [0, 0.7]])

    class First(rc.Policy):
        def index(self):
            return np.array([[0, 2.0], [0, 1.0]])

    results = rc.sweep(
        [First], two_places, out=tmp_path, seeds=2, rounds=10, reward_weights=[1, 0.5], jobs=2
    )
    assert results.summary[0]["policy"] == "First"
    assert results.summary[0]["total_regret"] == pytest.approx(5)
    assert (tmp_path / "frontier.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("rule", [{"max_sites": 1}, {"access_cost": 1}, {"floors": {"a": 0.5}}])
def test_runs_under_other_rules_are_not_resumed(tmp_path, rule):
    def sweep(**rules):
        def pair(rng):
            problem = rc.Problem([[1], [2]], groups=["a"], budget=2, max_effort=1, **rules)
            return rc.World(problem, [[0, 0.2], [0, 0.7]])

        rc.sweep(["even"], pair, out=tmp_path, seeds=1, rounds=2, figures=False)

    sweep()
    with pytest.raises(rc.InputError, match="differs"):
        sweep(**rule)


def test_a_sweep_keeps_max_loss_and_takes_an_array_of_weights(tmp_path):
    small = {"seeds": 1, "rounds": 3, "figures": False}
    swept = rc.sweep(["optimum"], out=tmp_path / "a", max_loss=0.5, **small)
    alone = rc.simulate("optimum", rounds=3, max_loss=0.5)
    assert swept.summary[0]["priority"] == pytest.approx(alone.priority.mean())
    weights = np.linspace(0, 1, 3)
    swept = rc.sweep(["even"], out=tmp_path / "b", reward_weights=weights, **small)
    assert swept.reward_weights == [0, 0.5, 1]
    with pytest.raises(rc.InputError, match="not both"):
        rc.sweep(["even"], out=tmp_path / "c", reward_weights=weights, max_loss=0.5, **small)


def test_a_policy_with_other_options_does_not_take_over_kept_runs(tmp_path):
    sizes = {"seeds": 1, "rounds": 30, "figures": False}
    for radius in ("log", "fixed"):
        policy = partial(rc.RankedCUCB, radius=radius)
        (row,) = rc.sweep([policy], out=tmp_path, **sizes).summary
        assert row["total_regret"] == pytest.approx(rc.simulate(policy, rounds=30).regret.sum())
