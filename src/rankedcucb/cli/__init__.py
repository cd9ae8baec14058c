"""The commands. They parse, call and show; heavy imports wait until a command needs them."""

import atexit
import gc
import logging
import os
import sys
from collections.abc import Callable, Sequence

from cyclopts import App, Parameter

from .. import __version__
from ..errors import InputError
from . import cycle, demo, history, inputs, pages, study
from .show import tell

app = App(
    name="rankedcucb",
    help="Plan where to spend effort, learn from what is found, and favour groups in ranked order.",
    version=__version__,
    help_format="plaintext",
    default_parameter=Parameter(negative=(), show_default=False),
    result_action="return_none",
)
COMMANDS: list[Callable[..., None]] = [
    demo.demo, inputs.grid, cycle.init, inputs.record, cycle.plan, cycle.status, cycle.set_,
    history.imports, history.withdraw, history.undo, history.export, history.restore,
    pages.report, pages.serve, study.score, study.backtest, study.simulate,
]  # fmt: skip
for position, command in enumerate(COMMANDS):
    app.command(command, name=command.__name__.rstrip("_"), sort_key=position)


def main(arguments: Sequence[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):  # An old terminal must not stop a plan over an accent.
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    logger = logging.getLogger("rankedcucb")
    logger.handlers, logger.level = [logging.StreamHandler()], logging.INFO
    # Looking for garbage among the libraries' many objects took a fifth of a short command.
    gc.set_threshold(50_000)
    # Arrow's own allocator would reserve a gigabyte, and keep what it frees from NumPy.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # The matrices are small, and these threads would only spin on the cores that others need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.setswitchinterval(0.0005)  # Threads that read files wait so long for one that imports.
    atexit.register(gc.freeze)
    try:
        app(arguments)
    except InputError as error:
        tell(f"Error: {error}")
        sys.exit(1)
    except MemoryError:
        tell("Error: there is not enough memory for this. Split the file, or use fewer locations.")
        sys.exit(1)
    except BrokenPipeError:  # The reader, such as head, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        tell(f"Error: {place}{error.strerror or error}.")
        sys.exit(1)
