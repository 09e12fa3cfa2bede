"""How long each feature takes from Python, the command line and the pages.

Each is timed at its usual size and at ten times that, on inputs drawn afresh for the run, with
simulated students. Pages come from the real server over loopback. Figures are medians of wall time.
"""

from __future__ import annotations

import argparse
import secrets
import statistics
import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from benchmarks.timing.site import running_bench

if TYPE_CHECKING:
    from benchmarks.timing.bench import Bench

# Ten times the job may take this many times as long: ten, and room for a noisy machine.
GROWTH = 15
SCALES = (1, 10)


def medians(bench: Bench, work: Callable[[], None], repeats: int) -> dict[str, float]:
    bench.seconds.clear()
    for _ in range(repeats):
        work()
    return {label: statistics.median(taken) for label, taken in bench.seconds.items()}


def time_start_up(bench: Bench) -> None:
    from benchmarks.timing.starting import BARE, start_up

    taken = medians(bench, partial(start_up, bench), 3)
    print(f"\n{'Starting up':56}{'s':>8}{'× bare':>8}")
    for label, seconds in taken.items():
        print(f"  {label:54}{seconds:8.2f}{seconds / taken[BARE]:8.1f}", flush=True)


def time_scenarios(bench: Bench) -> None:
    from benchmarks.timing.problems import print_problem, solve
    from exercises import scenarios

    for number, scenario in enumerate(scenarios()):
        taken = medians(bench, partial(solve, bench, scenario), 5)
        taken |= medians(bench, partial(print_problem, bench, scenario), 1)
        if not number:
            print(f"\n{'Each scenario, ms':28}" + "".join(f"{label:>18}" for label in taken))
        cells = "".join(f"{1000 * seconds:18.1f}" for seconds in taken.values())
        print(f"  {scenario:26}{cells}", flush=True)


def time_growth(bench: Bench, wanted: Callable[[str], bool]) -> dict[str, float]:
    """How many times as long each job takes at ten times the size."""
    from benchmarks.timing import courses, problems

    repeats = {
        problems.problem: 5,
        problems.own_template: 3,
        problems.live_preview: 15,
        problems.inspector: 7,
        courses.roster_import: 3,
        courses.printing: 1,
        courses.regrade: 1,
        courses.export: 3,
    }
    growth = {}
    for feature in (each for each in repeats if wanted(each.__name__)):
        usual, large = (
            medians(bench, partial(feature, bench, s), repeats[feature]) for s in SCALES
        )
        print(f"\n{feature.__name__ + ', ms':32}{'usual':>10}{'ten times':>12}{'growth':>8}")
        for label in usual:
            times = growth[f"{feature.__name__}, {label}"] = large[label] / usual[label]
            print(
                f"  {label:30}{1000 * usual[label]:10.1f}{1000 * large[label]:12.1f}{times:8.1f}",
                flush=True,
            )
    return growth


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="start_up, scenarios, or features such as regrade")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    options = parser.parse_args()
    print(f"Seed {options.seed}")

    def wanted(name: str) -> bool:
        return not options.only or name in options.only

    with running_bench(options.seed) as bench:
        if wanted("start_up"):
            time_start_up(bench)
        if wanted("scenarios"):
            time_scenarios(bench)
        growth = time_growth(bench, wanted)
    if not growth:
        return 0
    worst = max(growth, key=growth.__getitem__)
    print(f"\nAt ten times the size: at worst {growth[worst]:.1f}× ({worst}; limit {GROWTH}×)")
    return int(growth[worst] > GROWTH)


if __name__ == "__main__":
    sys.exit(main())
