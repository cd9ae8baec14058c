"""Commands that look after a campaign's history: imports, withdraw, undo, export and restore."""

from pathlib import Path

from ..errors import amount, plural
from . import show
from .common import opened


def imports(campaign: Path, /, *, json: bool = False) -> None:
    """List what came from which file, and when.

    Args:
        campaign: The campaign file.
        json: Print JSON, for programs.
    """
    from ..campaign.storage.status import imports

    listed = imports(campaign)
    if json:
        return show.as_json(listed)
    if not listed:
        return show.say("The campaign has no imports. The command record makes one.")
    rows = []
    for held in listed:
        sizes = [f"{name}: {held[name]:,}" for name in ("rows", "fixes", "events") if held[name]]
        first, *others = held["files"]
        rows.append(
            [
                held["number"],
                held["made"][:16].replace("T", " "),
                ", ".join([first, *others[:2]])
                + (f" and {len(others) - 2} more" if others[2:] else ""),
                " to ".join(dict.fromkeys([held["first_date"], held["last_date"]])),
                ", ".join(sizes) + ("" if held["mode"] == "plain" else f" (--{held['mode']})"),
                amount(held["effort"]),
                f"{held['finds']:,}",
            ]
        )
    header = ["Number", "Made (UTC)", "Files", "Dates", "Holds", "Effort", "Finds"]
    show.table(header, rows, left=(1, 2, 3, 4))
    show.say("Effort and finds are what each import added when it was made.")


def withdraw(campaign: Path, number: int, /) -> None:
    """Take any one import out, as if it had never been made. It can be undone.

    Args:
        campaign: The campaign file.
        number: The import's number, which the command imports shows.
    """
    show.receipt(opened(campaign).withdraw(number))


def undo(campaign: Path, /) -> None:
    """Take back the last record, withdraw or set.

    Args:
        campaign: The campaign file.
    """
    show.receipt(opened(campaign).undo())


def export(campaign: Path, /, *, out: Path) -> None:
    """Write all of a campaign's data as plain files, from which restore makes it again.

    Args:
        campaign: The campaign file.
        out: A new or empty folder.
    """
    show.say(f"Wrote {', '.join(opened(campaign).export(out))} to {out}.")


def restore(folder: Path, campaign: Path, /) -> None:
    """Make a campaign from an export, with its imports, issued plans and undo history.

    Args:
        folder: The folder that export wrote.
        campaign: The file to create.
    """
    from ..campaign.campaign import Campaign

    held = Campaign.restore(folder, campaign).status()
    show.say(
        f"Restored {campaign}, with {plural(held['locations'], 'location')}, "
        f"{plural(held['imports'], 'import')} and "
        f"{plural(len(held['plans_issued']), 'issued plan')}."
    )
