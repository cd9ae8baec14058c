"""Ways to choose effort. Each has two verbs: `plan` and `observe`."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

# Name -> module, class and options. Modules load when asked for, as compiled code is slow to.
POLICIES: dict[str, tuple[str, str, dict[str, Any]]] = {
    "pooled": ("pooled", "PooledUCB", {}),
    "rankedcucb": ("ranked_cucb", "RankedCUCB", {}),
    "as-published": ("ranked_cucb", "RankedCUCB", {"radius": "fixed", "lipschitz": 1.0}),
    "lizard": ("ranked_cucb", "Lizard", {}),
    "naiverank": ("ranked_cucb", "NaiveRank", {}),
    "hotspots": ("baselines", "HotSpots", {}),
    "even": ("baselines", "EvenSpread", {}),
    "random": ("baselines", "Random", {}),
}
PAPER_POLICIES = [name for name, (module, _, _) in POLICIES.items() if module == "ranked_cucb"]


def policy_named(name: str) -> Callable[..., Any]:
    """What makes that policy from a problem and a seed."""
    module, kind, options = POLICIES[name]
    return partial(getattr(import_module(f".{module}", __name__), kind), **options)
