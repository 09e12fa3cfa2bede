"""A planted wrong key and a harsh grader stand for faults that an upgrade has corrected."""

from dataclasses import replace

import pytest

import grader
from chainmark.assignments.lifecycle import Pick
from chainmark.gradebook import regrades
from chainmark.gradebook.models import Regrade
from chainmark.gradebook.tasks import advance_regrade, resume_regrades
from chainmark.operations.people import Person
from chainmark.operations.personal_data import export
from chainmark.sheets.models import Snapshot, Variant
from chainmark.sheets.other_variants import variants_fitted
from grader.marks import Mark, MarkedSheet
from tests.assignments.classroom import DAY, MINUTE, sheet_of
from tests.gradebook.pages import url


def spoil(variant):
    """Make 77 the stored key of the last blank, and give the field that holds it."""
    *others, last = variant.problem.blanks
    spoiled = replace(variant.problem, blanks=(*others, replace(last, answer="77", key=(77.0,))))
    snapshot = Snapshot.objects.create(problem=spoiled.to_dict())
    Variant.objects.filter(pk=variant.pk).update(snapshot=snapshot)
    return f"answer-{last.id}"


@pytest.fixture
def week(room, monkeypatch):
    """Ada was marked down for the right answer, and Bob up for the wrong one."""
    week = room.homework()
    [ada], [bob] = room.variants(week, room.ada), room.variants(week, room.bob)
    harsh = MarkedSheet({blank.id: Mark("incorrect") for blank in ada.problem.blanks})
    with monkeypatch.context() as faulty:
        faulty.setattr(grader, "grade", lambda *_: harsh)
        room.send(room.ada, ada, 1)
    room.send(room.bob, bob, 5, **{spoil(bob): "77"})
    assert points(room, week) == (0, 6)
    return week


def points(room, week):
    return room.points(week, room.ada), room.points(week, room.bob)


def preview(room, week):
    room.visit(room.instructor, url(room, "start_regrade", week), {})
    return Regrade.objects.latest("pk")


def apply(room, regrade, **data):
    room.visit(room.instructor, regrade.get_absolute_url(), {"reason": "Key fixed"} | data)


def outcomes(regrade):
    return sorted(regrade.outcomes.values_list("student__name", "before", "after"))


def test_the_preview_says_who_changes_and_changes_nothing(room, week):
    def rows():
        return list(Variant.objects.values()), list(Snapshot.objects.values())

    before = rows()
    assert outcomes(preview(room, week)) == [("Ada", 0, 1), ("Bob", 6, 5)]
    assert (points(room, week), rows()) == ((0, 6), before)


def test_a_previews_keys_and_marks_stay_out_of_a_students_data(room, week):
    before = export(Person(room.bob.user))
    preview(room, week)
    assert export(Person(room.bob.user)) == before


def test_by_default_nobody_goes_down(room, week):
    apply(room, preview(room, week))
    assert points(room, week) == (1, 6)
    assert room.ada.changes.get().summary == "Regraded Week 1: 0 → 1"
    assert not room.bob.changes.exists()


def test_grades_go_down_on_request_and_a_second_regrade_finds_nothing(room, week):
    apply(room, preview(room, week), may_lower="on")
    assert points(room, week) == (1, 5)
    assert outcomes(preview(room, week)) == []


def test_later_attempts_meet_the_new_key_on_the_same_numbers(room):
    week = room.homework()
    [variant] = room.variants(week, room.ada)
    spoil(variant)
    apply(room, preview(room, week))
    assert Variant.objects.get(pk=variant.pk).problem.to_dict() == variant.problem.to_dict()


def test_on_time_work_stays_on_time(room, week, clock):
    clock.shift(30 * DAY)
    apply(room, preview(room, week))
    assert points(room, week) == (1, 6)


def test_applying_marks_nothing_again(room, week, monkeypatch):
    regrade = preview(room, week)
    monkeypatch.setattr(grader, "grade", lambda *_: 1 / 0)
    apply(room, regrade, may_lower="on")
    assert points(room, week) == (1, 5)
    assert not regrade.staged.exists()


def test_a_preview_from_before_an_upgrade_is_not_trusted(room, week):
    regrade = preview(room, week)
    regrade.staged.all().delete()
    Regrade.objects.update(edition="")
    apply(room, regrade, may_lower="on")
    assert points(room, week) == (1, 5)


def test_a_sheet_sent_between_the_preview_and_the_apply_is_not_lost(room, week):
    regrade = preview(room, week)
    [variant] = room.variants(week, room.ada)
    room.send(room.ada, variant, 3)
    apply(room, regrade)
    assert [round(6 * s.score) for s in variant.submissions.order_by("attempt")] == [1, 3]
    assert points(room, week) == (3, 6)


def test_a_best_score_that_disagrees_with_its_attempts_is_mended(room):
    week = room.homework()
    room.send(room.ada, room.variants(week, room.ada)[0], 5)
    Variant.objects.update(best_score=0.2)
    apply(room, preview(room, week))
    assert room.points(week, room.ada) == 5


def test_a_pasted_sheet_from_before_the_check_loses_its_follow_through(room, monkeypatch):
    week = room.homework(Pick("two-layer", points=10))
    [ada], [bob] = room.variants(week, room.ada), room.variants(week, room.bob)
    with monkeypatch.context() as earlier:
        earlier.setattr(variants_fitted, "collect", lambda *_: [])
        room.send(room.bob, bob, 0, **sheet_of(ada, 99))
    assert not bob.submissions.get().sheet.fits_another
    apply(room, preview(room, week), may_lower="on")
    assert bob.submissions.get().sheet.fits_another


def test_lost_and_repeated_tasks_apply_it_once(room, week, clock, monkeypatch):
    regrade = preview(room, week)
    monkeypatch.setattr(regrades, "STEP_WORKS", 1)
    regrades.begin_applying(regrade, room.instructor, "Key fixed", may_lower=False)
    regrades.step(regrade.pk, 0)
    assert "1 of 2 students" in room.read(room.instructor, regrade.get_absolute_url())
    clock.shift(MINUTE)
    resume_regrades()
    advance_regrade(regrade.pk)
    apply(room, regrade, may_lower="on")
    regrade.refresh_from_db()
    assert (regrade.state, points(room, week), room.ada.changes.count()) == ("done", (1, 6), 1)


def test_work_that_cannot_be_read_keeps_its_marks_and_holds_up_nobody(room, week):
    [bob] = room.variants(week, room.bob)
    Snapshot.objects.filter(pk=bob.snapshot_id).update(problem={"version": 0})
    regrade = preview(room, week)
    apply(room, regrade, may_lower="on")
    assert points(room, week) == (1, 6)
    assert regrade.outcomes.get(failed=True).student == room.bob


def test_a_quiz_sheet_that_broke_the_grader_gets_its_marks(room, clock, monkeypatch):
    quiz = room.quiz()
    [variant] = room.start(quiz, room.ada)
    with monkeypatch.context() as broken:
        broken.setattr(grader, "grade", lambda *_: 1 / 0)
        room.visit(room.ada, variant.get_absolute_url() + "draft/", sheet_of(variant, 4))
        clock.shift(DAY)
        room.read(room.ada, quiz.get_absolute_url())
    assert room.points(quiz, room.ada) is None
    apply(room, preview(room, quiz))
    assert room.points(quiz, room.ada) == 4


@pytest.mark.parametrize(
    ("refused", "resent_late", "earned", "attempts"),
    [([4], 0, 4, 1), ([2, 5], 0, 5, 1), ([4], 6, 5, 2)],
)
def test_a_sheet_that_was_wrongly_handed_back_counts_as_of_its_receipt(
    room, clock, monkeypatch, refused, resent_late, earned, attempts
):
    week = room.homework()
    [variant] = room.variants(week, room.ada)
    for right in refused:
        hand_back(room, variant, right, monkeypatch)
    clock.shift(3 * DAY)
    room.send(room.ada, variant, resent_late)
    regrade = preview(room, week)
    assert outcomes(regrade) == [("Ada", resent_late / 2, earned)]
    assert room.points(week, room.ada) in (None, 3)
    apply(room, regrade)
    variant.refresh_from_db()
    assert (room.points(week, room.ada), variant.attempts) == (earned, attempts)


def test_a_handed_back_sheet_that_would_gain_nothing_still_costs_nothing(room, monkeypatch):
    week = room.homework(max_attempts=2)
    [variant] = room.variants(week, room.ada)
    hand_back(room, variant, 2, monkeypatch)
    room.send(room.ada, variant, 3)
    room.send(room.ada, variant, 5, **{f"answer-{variant.problem.blanks[5].id}": "(("})
    apply(room, preview(room, week))
    variant.refresh_from_db()
    assert (room.points(week, room.ada), variant.attempts) == (3, 1)


def hand_back(room, variant, right, monkeypatch):
    unread = MarkedSheet({blank.id: Mark("unreadable") for blank in variant.problem.blanks})
    with monkeypatch.context() as faulty:
        faulty.setattr(grader, "grade", lambda *_: unread)
        room.send(room.ada, variant, right)
