"""How long a student's save waits while an instructor confirms a roster of 20,000."""

from __future__ import annotations

import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from django.urls import reverse

from benchmarks.timing.site import running_bench

if TYPE_CHECKING:
    from benchmarks.timing.bench import Bench

STUDENTS = 20_000
# The longest save, as a share of the import's time.
TARGET = 0.1


def measure(bench: Bench) -> float:
    course, save, shares = bench.empty_course(), bench.timed_saves(), []
    print(f"A save on the idle site: {statistics.median(save() for _ in range(20)):.3f} s")
    for turn, title in enumerate(["All new", "All renamed and moved"]):
        rows = (
            f"Student {n + turn},{n},s{n}@example.edu,Lab {(n + turn) % 50}"
            for n in range(STUDENTS)
        )
        upload = {"file": ("class.csv", "\n".join(["Name,SID,Email,Section", *rows]))}
        shown = bench.instructor.submit(reverse("courses:roster", args=[course.pk]), files=upload)
        started, waits = time.perf_counter(), []
        with ThreadPoolExecutor() as pool:
            confirmed = pool.submit(bench.instructor.submit, shown.url, {"previewed": ""})
            while not confirmed.done():
                waits.append(save())
        took = time.perf_counter() - started
        assert "The roster is imported" in confirmed.result().text
        usual, longest = statistics.median(waits), max(waits)
        print(
            f"{title}: {took:.1f} s. Saves meanwhile: median {usual:.3f} s, longest {longest:.3f} s"
        )
        shares.append(longest / took)
    return max(shares)


def main() -> int:
    with running_bench(seed=0, workers=1) as bench:
        share = measure(bench)
    print(f"The longest save took {share:.0%} of the import's time (target {TARGET:.0%})")
    return int(share > TARGET)


if __name__ == "__main__":
    sys.exit(main())
