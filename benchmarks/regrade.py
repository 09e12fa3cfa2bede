"""A regrade of 2,000 students through its pages, while another student goes on saving.

It is timed against one pass: marking the whole class again in a single process. Commit d3061c1
makes one such pass to preview and another to apply.
"""

from __future__ import annotations

import secrets
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from benchmarks.timing.site import running_bench

if TYPE_CHECKING:
    from benchmarks.timing.bench import Bench

SCALE = 10  # classes of 200
# In passes, for the preview and the applying together. It holds where no mark changes.
TARGET = 2 / 3


def wrong_students(one_in: int) -> None:
    """They get nothing for one problem, as a faulty grader would have left them."""
    from django.db.models import F

    from chainmark.sheets.models import Submission, Variant

    dealt = Variant.objects.alias(turn=F("student_id") % one_in)
    variants = dealt.filter(turn=0, scenario="two-layer", attempts__gt=0)
    Submission.objects.filter(variant__in=variants, state=Submission.State.MARKED).update(score=0)
    variants.update(first_score=0, best_score=0)


def measure(bench: Bench) -> float:
    from benchmarks.timing.courses import preview_in_one_process, regrade_by_page
    from chainmark.gradebook.models import Regrade
    from tests.support.load.classroom import add_stock

    add_stock()
    homework, save = bench.after_one_homework(SCALE).assignments.get(), bench.timed_saves()
    preview_in_one_process(bench, homework)
    [one_pass], passes = bench.seconds["Python: preview"], []
    print(f"One pass: {one_pass:.1f} s")
    for one_in in (None, 10, 1):
        if one_in:
            wrong_students(one_in)
        waits = []
        with ThreadPoolExecutor() as pool:
            regrade = pool.submit(regrade_by_page, bench, homework)
            while not regrade.done():
                waits.append(save())
        regrade.result()
        preview, apply = (bench.seconds[f"page: {part}"][-1] for part in ("preview", "apply"))
        passes.append((preview + apply) / one_pass)
        print(
            f"{Regrade.objects.latest('pk').outcomes.count():5} grades change: {preview:.1f} s to"
            f" preview and {apply:.1f} s to apply, which is {passes[-1]:.2f} passes."
            f" The longest save took {max(waits):.2f} s"
        )
    return passes[0]


def main() -> int:
    with running_bench(secrets.randbelow(10**6)) as bench:
        passes = measure(bench)
    print(f"A regrade takes {passes:.2f} passes (target {TARGET:.2f})")
    return int(passes > TARGET)


if __name__ == "__main__":
    sys.exit(main())
