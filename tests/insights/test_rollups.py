import threading
from dataclasses import replace
from datetime import timedelta

from django.db import connection
from django.utils import timezone

import grader
from chainmark.gradebook import regrades
from chainmark.gradebook.tasks import advance_regrade
from chainmark.insights import rollups
from chainmark.insights.models import Cursor, Rollup, RollupStamp
from chainmark.insights.trials import unpacked
from chainmark.sheets.models import Snapshot, Variant
from exercises import MISTAKES
from tests.assignments.classroom import DAY
from tests.insights.lab import Lab

GATE = MISTAKES["gate-dropped"].title


def attempts_in_rollups():
    stored = Rollup.objects.values_list("trials", flat=True)
    return sorted(unpacked(b"".join(stored))["attempts"].tolist())


def unnaming(grade):
    def older_grade(*sheet):
        marks = grade(*sheet).marks.items()
        return grader.MarkedSheet({blank: replace(mark, mistake=None) for blank, mark in marks})

    return older_grade


def test_a_regrade_changes_the_figures(lab, monkeypatch):
    homework = lab.homework()
    with monkeypatch.context() as older:
        # A grader that once failed to name this mistake.
        older.setattr(grader, "grade", unnaming(grader.grade))
        lab.do(homework, lab.ada, "gate-dropped")
    lab.do(homework, lab.bob, "gate-dropped")
    assert lab.counts() == {GATE: (1, 2)} and len(lab.download("undiagnosed")) == 1

    lab.clock.shift(DAY)
    regrade = regrades.begin_preview(homework)
    advance_regrade(regrade.pk)
    assert lab.counts() == {GATE: (1, 2)}
    regrades.begin_applying(regrade, lab.instructor, "A better grader", may_lower=False)
    advance_regrade(regrade.pk)
    assert lab.counts() == {GATE: (2, 2)} and lab.download("undiagnosed") == []


def test_a_commit_that_arrives_late_is_still_rolled_up(lab):
    rollups.roll_up()
    slightly, very = lab.practise(lab.ada), lab.practise(lab.bob)
    caught_up = Cursor.objects.get().caught_up_at
    Variant.objects.filter(pk=slightly.pk).update(marked_at=caught_up - timedelta(seconds=5))
    Variant.objects.filter(pk=very.pk).update(marked_at=caught_up - DAY)
    rollups.roll_up()
    assert attempts_in_rollups() == [1]
    rollups.roll_up(sweep=True)
    assert attempts_in_rollups() == [1, 1]


def test_a_slow_folder_cannot_undo_a_quick_one(lab):
    variant = lab.practise(lab.ada, "gate-dropped")
    outdated = rollups.summarise([variant.pk])
    lab.hand_in(variant)
    rollups.roll_up()
    rollups.save(outdated)
    assert attempts_in_rollups() == [2]


def test_folders_at_once_lose_nothing(transactional_db, clock):
    lab = Lab(clock)
    rollups.roll_up()
    summaries = rollups.summarise([lab.practise(lab.ada).pk for _ in range(6)])
    together = threading.Barrier(len(summaries))

    def save(summary):
        together.wait()
        rollups.save([summary])
        connection.close()

    threads = [threading.Thread(target=save, args=[summary]) for summary in summaries]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert attempts_in_rollups() == [1] * 6


def test_a_page_rolls_up_only_so_much_and_says_so(lab, monkeypatch):
    monkeypatch.setattr(rollups, "ON_A_PAGE", 2)
    for _ in range(3):
        lab.practise(lab.ada)
    assert "still being counted" in lab.read(lab.instructor, lab.page())
    assert "still being counted" not in lab.read(lab.instructor, lab.page())
    assert attempts_in_rollups() == [1, 1, 1]


def test_rollups_of_another_release_are_rebuilt(lab):
    lab.practise(lab.ada, "gate-dropped")
    lab.clock.shift(DAY)
    rollups.roll_up()
    Cursor.objects.update(layout="older", caught_up_at=timezone.now())
    Rollup.objects.update(layout="older", trials=b"something else")
    assert lab.counts() == {GATE: (1, 1)}


def test_one_broken_row_holds_up_no_other(lab):
    broken = lab.practise(lab.ada)
    lab.practise(lab.bob)
    Snapshot.objects.filter(pk=broken.snapshot_id).update(problem={"version": -1})
    rollups.roll_up()
    assert attempts_in_rollups() == [1] and RollupStamp.objects.count() == 2
