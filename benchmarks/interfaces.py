"""Every step of the cycle through each interface, on a small park and on a very large one."""

import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

import numpy as np

import rankedcucb as rc

from .measure import SEED, check, command, python, shown
from .pages import served
from .parks import write_park

SIZES = {
    "small": {"cells": 400, "periods": 24},
    "large": {"cells": 50_000, "periods": 120, "groups": 50, "visited": 5 / 6},
}


def timed(steps: dict[str, Callable[[], object]]) -> dict[str, str]:
    times = {}
    for name, step in steps.items():
        start = time.perf_counter()
        step()
        times[name] = shown(time.perf_counter() - start)
    return times


def by_command(folder: Path, options: list[Any]) -> dict[str, str]:
    path = folder / "command.campaign"
    steps = {
        "init": ["init", *options],
        "record": ["record", folder / "log.csv"],
        "status": ["status"],
        "plan to CSV": ["plan", "--out", folder / "plan.csv"],
        "plan again, other weight": ["plan", "--reward-weight", 0.5],
        "plan to GPX": ["plan", "--out", folder / "plan.gpx"],
        "score": ["score", folder / "plan.csv"],
        "report, with its backtest": ["report", "--out", folder / "report.html"],
        "export": ["export", "--out", folder / "export"],
        "set": ["set", "--budget", 100],
        "undo": ["undo"],
    }
    times = {name: command(verb, path, *rest) for name, (verb, *rest) in steps.items()}
    return {name: f"{shown(took)}, {peak:,.0f} MB" for name, (took, peak) in times.items()}


def by_python(folder: Path, settings: dict[str, Any]) -> dict[str, str]:
    path = folder / "python.campaign"
    times = timed({"init": lambda: rc.Campaign.create(path, folder / "cells.csv", **settings)})
    campaign = rc.Campaign(path)
    return times | timed({
        "record": lambda: campaign.record(folder / "log.csv"),
        "status": campaign.status,
        "plan to CSV": lambda: campaign.plan(out=folder / "plan.csv"),
        "plan again, other weight": lambda: campaign.plan(reward_weight=0.5),
        "plan to GPX": lambda: campaign.plan(out=folder / "plan.gpx"),
        "score": lambda: campaign.score(folder / "plan.csv"),
        "export": lambda: campaign.export(folder / "export-2"),
        "set": lambda: campaign.set(budget=100),
        "undo": campaign.undo,
    })  # fmt: skip


def by_app(folder: Path, settings: dict[str, Any]) -> dict[str, str]:
    with served(folder / "app.campaign") as link:
        origin, _, token = link.partition("/?token=")

        def post(path: str, body: bytes) -> bytes:
            with urlopen(Request(origin + path, body, {"X-Token": token})) as response:
                answer = response.read()
            assert not answer.startswith(b'{"error"'), answer
            return answer

        seen = {"version": None}

        def do(action: str, **form: Any) -> bytes:
            return post(f"/do/{action}", json.dumps(seen | form).encode())

        def refresh() -> None:
            seen["version"] = json.loads(do("state"))["version"]

        def change(action: str, **form: Any) -> None:
            """As the page does it: a preview, its confirmation, and the new state."""
            if ticket := json.loads(do(action, **form)).get("ticket"):
                do("confirm", ticket=ticket)
            refresh()

        def upload(name: str) -> list[str]:
            return [
                json.loads(post(f"/upload?name={name}", (folder / name).read_bytes()))["ticket"]
            ]

        refresh()
        given = {name: str(value) for name, value in settings.items()}
        return timed({
            "init": lambda: change("create", locations=upload("cells.csv"), **given),
            "record": lambda: change("record", log=upload("log.csv")),
            "status": refresh,
            "plan to CSV": lambda: do("download", what="plan", format=".csv"),
            "plan again, other weight": lambda: do("plan", tried={"reward_weight": 0.5}),
            "plan to GPX": lambda: do("download", what="plan", format=".gpx"),
            "set": lambda: change("settings", budget="100"),
            "undo": lambda: change("undo"),
        })  # fmt: skip


def main() -> None:
    columns = {}
    for size, shape in SIZES.items():
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            options = write_park(folder, np.random.default_rng(SEED), **shape)
            settings = {
                k[2:].replace("-", "_"): v
                for k, v in zip(options[2::2], options[3::2], strict=True)
            }
            columns[f"Command, {size}"] = by_command(folder, options)
            columns[f"Python, {size}"] = by_python(folder, settings)
            columns[f"App, {size}"] = by_app(folder, settings)
            numpy = np.median([python("-c", "import numpy")[0] for _ in range(7)])
            for words in (["--help"], ["status", folder / "command.campaign"]):
                took = np.median([command(*words)[0] for _ in range(7)])
                check(f"{words[0]} / import numpy, {size}", took / numpy, most=3)
    print(f"| Step | {' | '.join(columns)} |\n{'| --- ' * (len(columns) + 1)}|")
    for step in columns["Command, small"]:
        print(f"| {step} | {' | '.join(times.get(step, '') for times in columns.values())} |")
