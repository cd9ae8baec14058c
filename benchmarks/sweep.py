"""The whole `simulate` command, on one core and on two."""

import tempfile

from .measure import SEED, check, command, shown


def sweep(*options: object) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        return command("simulate", "--out", folder, "--first-seed", SEED, *options)


def main() -> None:
    policies = ("--policies", "pooled,as-published,lizard,random")
    sweep(*policies, "--seeds", 1, "--rounds", 5)
    one, two = (sweep(*policies, "--seeds", 32, "--jobs", jobs)[0] for jobs in (1, 2))
    print(f"128 runs: {shown(one)} on one job, {shown(two)} on two")
    check("one job / two", one / two, least=1.7)
    few, many = (sweep("--policies", "rankedcucb", "--seeds", seeds)[1] for seeds in (20, 400))
    print(f"{few:.0f} MB for 20 runs, {many:.0f} MB for 400")
    check("memory for 400 runs / 20", many / few, most=1.1)
