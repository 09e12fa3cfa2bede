"""A voided item is drawn for nobody, so restoring it must not count what was never set."""

import pytest

from chainmark.assignments import adjustments, tasks
from chainmark.assignments.grades import grade_for
from chainmark.assignments.lifecycle import Pick
from chainmark.courses.models import Change
from tests.assignments.classroom import DAY, NEURON
from tests.gradebook.pages import url


@pytest.fixture
def quiz(room):
    """Its second item was voided before anything was drawn."""
    quiz = room.quiz(Pick(NEURON, points=6), Pick("two-layer", points=6))
    adjustments.void(room.instructor, quiz.items.last(), "Not taught yet")
    tasks.draw_ahead()
    return quiz


def restore(room, quiz, **more):
    form = {"item": f"{quiz.items.last().pk}-True", "reason": "Taught after all", **more}
    return room.visit(room.instructor, url(room, "corrections", quiz), form)


def start(room, quiz):
    room.visit(room.ada, room.url("start", quiz), {})


def answer_all_and_hand_in(room, quiz):
    for variant in room.ada.user.variants.all():
        room.send(room.ada, variant, len(variant.problem.blanks))
    room.visit(room.ada, room.url("hand_in", quiz), {})


def standing(room, quiz):
    grade = grade_for(quiz, room.ada)
    return grade.points, grade.possible


@pytest.mark.parametrize(
    "steps",
    [
        (restore, start),
        (start, restore, lambda room, quiz: tasks.draw_ahead()),
        (start, restore, lambda room, quiz: room.read(room.ada, quiz.get_absolute_url())),
    ],
    ids=["before the start", "in the background", "on the way to handing in"],
)
def test_a_restored_item_is_set_for_those_who_have_yet_to_finish(room, clock, quiz, steps):
    for step in steps:
        step(room, quiz)
    answer_all_and_hand_in(room, quiz)
    clock.shift(DAY)
    assert standing(room, quiz) == (12, 12)


@pytest.mark.parametrize("days_later", [0, 1], ids=["while marks are withheld", "after the close"])
def test_staff_confirm_before_it_counts_against_someone_who_sat_without_it(
    room, clock, quiz, days_later
):
    start(room, quiz)
    answer_all_and_hand_in(room, quiz)
    clock.shift(days_later * DAY)
    assert "this would lower 1 student&#x27;s grade" in restore(room, quiz).text
    assert quiz.items.last().voided

    for _ in range(2):
        restore(room, quiz, may_lower="on")
    clock.shift(DAY)
    assert standing(room, quiz) == (6, 12)
    assert "lowered 1 student's grade" in Change.objects.get(summary__startswith="Restored").summary
