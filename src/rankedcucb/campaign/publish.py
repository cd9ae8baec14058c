"""Writing a plan to a file, in the format that its extension names."""

from collections.abc import Callable
from pathlib import Path

from ..errors import InputError
from ..files.output import write_csv, write_xlsx
from .plan import Plan

TABLES = {".csv": write_csv, ".xlsx": write_xlsx}


def publish(plan: Plan, path: Path, check: Callable[[Path], None]) -> list[str]:
    """Write the files, once `check` has passed each of their names, and say what was written."""
    check(path)
    if path.suffix.lower() not in TABLES:
        raise InputError(f"{path.name} must end in {' or '.join(TABLES)}.", "out")
    TABLES[path.suffix.lower()](path, plan.columns())
    return [f"Wrote {path}."]
