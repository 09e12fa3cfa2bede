"""Homework, done through the real pages and the real grader."""

import pytest
from django.urls import reverse

from chainmark.assignments import adjustments, extensions
from chainmark.assignments.grades import State, grade_for
from chainmark.assignments.lifecycle import Pick
from chainmark.assignments.permissions import rules_for
from chainmark.courses import enrolments
from chainmark.courses.models import Change
from tests.assignments.classroom import DAY, MINUTE, MONDAY, NEURON


def read_solution(room, student, variant):
    room.visit(student, reverse("sheets:solution", args=[variant.pk]), {})
    variant.refresh_from_db()
    return variant.solution_seen_at is not None


def test_the_rules_and_the_zone_come_before_the_first_attempt(room):
    page = room.read(room.ada, room.homework().get_absolute_url())
    for fact in ("Wed 3 Mar 2027, 10:00 EST", "earns 50%", "Unlimited", "first try only", "Free."):
        assert fact in page


def test_the_best_score_counts_and_the_page_says_how(room):
    homework = room.homework()
    [variant] = room.variants(homework, room.ada)
    for right in (2, 5, 3):
        room.send(room.ada, variant, right)
    assert room.points(homework, room.ada) == 5
    assert "83% at best in 3 attempts" in room.read(room.ada, homework.get_absolute_url())


def test_the_state_moves_with_the_clock(room, clock):
    homework = room.homework()
    room.send(room.ada, room.variants(homework, room.ada)[0], 1)

    def states():
        return [grade_for(homework, student).state for student in (room.ada, room.bob)]

    assert states() == [State.IN_PROGRESS, State.NOT_DUE]
    clock.shift(2 * DAY + MINUTE)
    assert states() == [State.GRADED, State.MISSING]
    assert room.points(homework, room.bob) is None


def test_late_work_earns_a_share_of_its_improvement_until_an_extension_covers_it(room, clock):
    homework = room.homework()
    [variant] = room.variants(homework, room.ada)
    clock.move_to(homework.due_at)
    room.send(room.ada, variant, 2)
    clock.shift(MINUTE)
    room.send(room.ada, variant, 6)
    assert room.points(homework, room.ada) == 4
    assert "33% was on time" in room.read(room.ada, homework.get_absolute_url())

    extension = extensions.extend(room.instructor, homework, room.lab, MONDAY + 3 * DAY)
    assert room.points(homework, room.ada) == 6
    extensions.withdraw(room.instructor, extension, may_lower=True)
    assert room.points(homework, room.ada) == 4
    assert room.course.changes.filter(kind=Change.Kind.DEADLINE).count() == 2


def test_a_sections_extension_covers_those_who_leave_or_join_it_later(room, clock):
    homework = room.homework()
    extensions.extend(room.instructor, homework, room.lab, MONDAY + 9 * DAY)
    room.lab.members.set([room.bob])
    students = [room.ada, room.bob, room.enrol("Cy")]
    clock.shift(5 * DAY)
    for student in students:
        room.send(student, room.variants(homework, student)[0], 6)
    assert [room.points(homework, student) for student in students] == [6, 6, None]
    room.lab.delete()
    assert room.points(homework, room.ada) == 6
    assert "A deleted section" in room.read(room.instructor, homework.get_absolute_url())


def test_standing_extra_days_move_every_homework(room, clock):
    homework = room.homework()
    room.visit(room.instructor, room.url("allowance", room.ada), {"extra_time": 0, "extra_days": 3})
    room.ada.refresh_from_db()
    clock.shift(5 * DAY)
    room.send(room.ada, room.variants(homework, room.ada)[0], 6)
    assert room.points(homework, room.ada) == 6


def test_nothing_shows_before_it_opens_or_after_a_drop(room, clock):
    homework = room.homework(opens_at=MONDAY + DAY)
    [variant] = room.variants(homework, room.ada)
    assert variant.title not in room.read(room.ada, homework.get_absolute_url())
    assert room.visit(room.ada, variant.get_absolute_url()).status_code == 403
    clock.shift(DAY)
    assert room.visit(room.ada, variant.get_absolute_url()).status_code == 200
    enrolments.drop(room.ada)
    assert room.send(room.ada, variant, 6).status_code == 403


def test_a_solution_opens_only_after_that_students_own_close(room, clock):
    homework = room.homework()
    extensions.extend(room.instructor, homework, room.bob, MONDAY + 9 * DAY)
    [hers], [his] = room.variants(homework, room.ada), room.variants(homework, room.bob)
    clock.move_to(homework.closes_at)
    assert not read_solution(room, room.ada, hers)
    clock.shift(MINUTE)
    assert read_solution(room, room.ada, hers)
    assert not read_solution(room, room.bob, his)


def test_an_extension_after_a_solution_was_seen_brings_fresh_numbers(room, clock):
    homework = room.homework(Pick(NEURON, count=2, points=12))
    seen, unseen = room.variants(homework, room.ada)
    room.send(room.ada, seen, 3)
    clock.shift(5 * DAY)
    read_solution(room, room.ada, seen)
    assert room.variants(homework, room.ada) == [seen, unseen]

    extensions.extend(room.instructor, homework, room.ada, MONDAY + 9 * DAY)
    assert room.send(room.ada, seen, 6).status_code == 409
    fresh, kept = room.variants(homework, room.ada)
    assert kept == unseen and fresh.problem.givens != seen.problem.givens
    assert not read_solution(room, room.ada, fresh)
    room.send(room.ada, fresh, 1)
    assert room.points(homework, room.ada) == 3
    room.send(room.ada, fresh, 5)
    assert room.points(homework, room.ada) == 5


def test_a_repeated_sheet_spends_no_attempt_and_the_limit_holds(room):
    homework = room.homework(max_attempts=2)
    [variant] = room.variants(homework, room.ada)
    for right in (1, 1, 1, 2, 6):
        room.send(room.ada, variant, right)
    assert room.points(homework, room.ada) == 2


def test_a_wrong_answer_is_not_right_yet_only_while_it_can_be_put_right(room):
    [variant] = room.variants(room.homework(max_attempts=2), room.ada)
    first = f"answer-{variant.problem.blanks[0].id}"
    pages = []
    for wrong in ("123", "456"):
        room.send(room.ada, variant, 0, **{first: wrong})
        pages.append(room.read(room.ada, variant.get_absolute_url()))
    assert ["Not right yet" in page for page in pages] == [True, False] and "Not right" in pages[1]


def test_a_guessed_choice_counts_on_its_first_try_only(room):
    homework = room.homework(Pick("transpose-shapes", points=5))
    [variant] = room.variants(homework, room.ada)
    choice = next(blank for blank in variant.problem.blanks if blank.kind == "choice")
    wrong = next(option.id for option in choice.options if option.id != choice.answer)
    room.send(room.ada, variant, 0, **{f"answer-{choice.id}": wrong})
    room.send(room.ada, variant, 5)
    assert room.points(homework, room.ada) == 4


@pytest.mark.parametrize(
    ("rules", "points"), [({}, 6), ({"hint_cost": 25}, 4.5), ({"hints_allowed": False}, 6)]
)
def test_hints_are_free_unless_they_are_given_a_cost(room, rules, points):
    homework = room.homework(**rules)
    [variant] = room.variants(homework, room.ada)
    room.send(room.ada, variant, 0, action="hint", hint="0:z1")
    room.send(room.ada, variant, 6)
    variant.refresh_from_db()
    assert variant.hints_taken == homework.hints_allowed
    assert room.points(homework, room.ada) == points


def test_next_leads_through_the_unfinished_problems_and_then_home(room):
    homework = room.homework(Pick(NEURON, count=3))
    first, second, third = room.variants(homework, room.ada)
    room.send(room.ada, second, 6)

    def after(variant):
        return room.visit(room.ada, f"{room.url('next', homework)}?after={variant.pk}").url

    assert after(first) == third.get_absolute_url()
    assert after(third) == homework.get_absolute_url()


def test_overrides_excusals_and_voided_items(room):
    homework = room.homework(Pick(NEURON, points=6), Pick("sigmoid-overshoot", points=12))
    for variant in room.variants(homework, room.ada):
        room.send(room.ada, variant, 3)
    adjustments.void(room.instructor, homework.items.last(), "Not taught")
    grade = grade_for(homework, room.ada)
    assert (grade.points, grade.possible) == (3, 6)

    adjustments.override(room.instructor, homework, room.ada, 0, "Copied")
    grade = grade_for(homework, room.ada)
    assert (grade.points, grade.earned, grade.overridden) == (0, 3, True)
    adjustments.excuse(room.instructor, homework, room.ada, True, "Ill")
    assert grade_for(homework, room.ada)[:2] == (State.EXCUSED, None)
    assert "You are excused" in room.read(room.ada, homework.get_absolute_url())


def test_the_rules_for_a_submission_take_two_queries(room, django_assert_num_queries):
    [variant] = room.variants(room.homework(), room.ada)
    with django_assert_num_queries(2):
        assert not rules_for(variant, MONDAY).closed
