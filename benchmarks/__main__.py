"""python -m benchmarks [name ...]"""

import compileall
import sys
from importlib import import_module
from pathlib import Path

from . import measure

NAMES = (
    "learning",
    "tiles",
    "solver",
    "rules",
    "mixes",
    "routes",
    "plan",
    "large",
    "limits",
    "sweep",
    "tracks",
    "grid",
    "pages",
    "interfaces",
)

compileall.compile_dir(Path(__file__).parents[1] / "src", quiet=1)  # As an install does.
print(f"Seed {measure.SEED} (set SEED to repeat it)")
for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}", flush=True)
    import_module(f".{name}", __package__).main()
print(f"\nMissed: {'; '.join(measure.missed) or 'none'}")
sys.exit(bool(measure.missed))
