"""Printing. Results go to standard output, and messages to standard error."""

import json
import os
import re
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ..errors import amount, change, figure, plural

if TYPE_CHECKING:
    from ..campaign.importing.receipt import Receipt
    from ..campaign.planning.plan import Plan
    from ..campaign.storage.issued import Issued

# Characters that would move the cursor, recolour the terminal or reorder a line.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
TOP_TARGETS = 10


def safe(text: object) -> str:
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], str(text))


def say(*lines: str) -> None:
    for line in lines:
        print(safe(line))


def tell(*lines: str) -> None:
    for line in lines:
        print(safe(line), file=sys.stderr)


def command(words: Sequence[str], windows: bool = os.name == "nt") -> str:
    """As it would be typed. Double quotes suit both of Windows's shells, and commas need them."""
    if not windows:
        return shlex.join(words)
    return " ".join(word if re.fullmatch(r"[\w.:\\/-]+", word) else f'"{word}"' for word in words)


def as_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def table(
    header: Sequence[str], rows: Iterable[Sequence[object]], left: Sequence[int] = (0,)
) -> None:
    """Columns are right-aligned, but for those in `left`. Nothing is ever cut short."""
    from rich.cells import cell_len

    cells = [[safe(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        pads = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        line = (
            c + pad if k in left else pad + c
            for k, (c, pad) in enumerate(zip(row, pads, strict=True))
        )
        print("  ".join(line).rstrip())
    print()


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal; in a log, a line for each tenth."""
    if not sys.stderr.isatty():

        def log(done: int, total: int) -> None:
            if done * 10 // total != (done - 1) * 10 // total:
                tell(f"{label}: {done:,} of {total:,}")

        yield log
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def receipt(done: Receipt) -> None:
    say(done.summary, *done.notes)


def plan(made: Plan) -> None:
    rules, targets = made.problem.rules, len(made.targets)
    say(f"Plan for {made.period}: {targets:,} of {plural(len(made.problem), 'location')}", "")
    _targets(made)
    _benefits(made)
    if made.advice:
        _posts(made)
    else:
        for k, budget in enumerate(rules.budgets):
            label = rules.budget.label(k)
            say(f"{label}Budget used: {amount(made.spent[k])} of {amount(budget)}.")
    if roaming := int((made.reasons == "roaming").sum()):
        say(f"Drawn by lot, and marked as roaming: {plural(roaming, 'target')}.")
    say(made.headline, *made.learned, *made.notes)


def _targets(made: Plan) -> None:
    columns, rows = made.columns(), []
    for k in range(min(len(made.targets), TOP_TARGETS)):
        row = {name: cells[k] for name, cells in columns.items()}
        mean, low, high = (figure(row[f"expected_{end}"]) for end in ("finds", "low", "high"))
        why = "; ".join(filter(None, (row["reason"], row["remark"])))
        rows.append([
            row["location"], amount(row["effort"]), f"{mean} ({low} to {high})",
            f"{row['weight']:.2f}", amount(row["past_effort"]), amount(row["past_finds"]), why,
        ])  # fmt: skip
    effort = f"Effort ({made.settings.unit})" if made.settings.unit else "Effort"
    heads = ["Location", effort, "Expected finds (90%)", "Weight", "Past effort", "Finds", "Why"]
    table(heads, rows, left=(0, 6))


def _benefits(made: Plan) -> None:
    ours, plain = made.score, made.reward_only
    names, pairs = list(made.problem.groups), list(zip(ours.benefit, plain.benefit, strict=True))
    if not made.withheld:
        names, pairs = [*names, "All finds"], [*pairs, (ours.reward, plain.reward)]
    table(
        ["Expected benefit", "This plan", "Reward only", "Change"],
        (
            [name, figure(a), figure(b), change(a, b)]
            for name, (a, b) in zip(names, pairs, strict=True)
        ),
    )


def _posts(made: Plan) -> None:
    from ..campaign.planning.words import finds_heading
    from ..files.walks import by_post

    assert made.advice is not None
    rows = []
    for post in by_post(made.routes, made.advice.one_more):
        sums = (
            post.km + post.search_km,
            post.search_km,
            post.hours,
            post.expected_finds,
            post.one_more,
        )
        rows.append([post.name, post.routes, *map(figure, sums)])
    finds = finds_heading(bool(made.withheld))
    table(["Post", "Routes", "Km", "Of that, search", "Hours", finds, "One more patrol adds"], rows)
    say("What a patrol adds is in expected finds, each counted by its location's weight.")
    say(made.advice.reach_in_words)


def issued(plan: Issued) -> None:
    count, rows = len(plan.targets), list(plan.targets.items())[:TOP_TARGETS]
    say(f"Plan for {plan.period}, as issued on {plan.day}: {plural(count, 'target')}", "")
    table(
        ["Location", "Effort", "Expected finds"],
        ([name, amount(effort), figure(expected)] for name, (effort, expected) in rows),
    )


def scores(
    first: Sequence[str], rows: Sequence[tuple[Sequence[str], Any]], groups: Sequence[str]
) -> None:
    """A row for each `Score`, after its own leading cells."""
    table(
        [*first, "Finds", *groups, "Tau"],
        (
            [
                *start,
                figure(s.reward),
                *map(figure, s.benefit),
                f"{s.kendall_tau:.2f}".replace("nan", "-"),
            ]
            for start, s in rows
        ),
    )
