import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from chainmark.assignments import adjustments, extensions, tasks
from chainmark.assignments.grades import changed_since, grade_for, grades_for
from chainmark.assignments.lifecycle import Pick
from chainmark.courses.log import record
from chainmark.courses.models import Change, Role
from tests.assignments.classroom import DAY, MINUTE, MONDAY, NEURON


def test_the_bulk_form_agrees_with_one_by_one_in_a_fixed_number_of_queries(room, clock):
    assignments = [room.homework(), room.homework(Pick(NEURON, 2, 4, streak=True)), room.quiz()]
    students = [room.ada, room.bob, *(room.enrol(name) for name in "CDE")]
    extensions.extend(room.instructor, assignments[0], room.lab, MONDAY + 9 * DAY)
    for right, student in enumerate(students, 2):
        for homework in assignments[:2]:
            room.send(student, room.variants(homework, student)[0], right)
        clock.shift(0.9 * DAY)

    with CaptureQueriesContext(connection) as queries:
        grades = grades_for(assignments, students)
    assert len(queries) == 11
    assert [grades[s.pk, assignments[0].pk].points for s in students] == [2, 3, 4, 2.5, 3]
    assert grades == {(s.pk, a.pk): grade_for(a, s) for s in students for a in assignments}


def test_every_kind_of_change_is_found_for_an_lms(room, clock):
    homework, quiz = room.homework(), room.quiz()
    [hers], _ = room.variants(homework, room.ada), room.variants(homework, room.bob)
    room.start(quiz, room.bob)
    ada, bob = (room.ada.pk, homework.pk), (room.bob.pk, homework.pk)

    def changed_by(act, *arguments):
        clock.shift(2 * 60 * MINUTE)
        act(*arguments)
        return changed_since(room.course, timezone.now() - MINUTE)

    staff = room.instructor
    assert changed_by(tasks.close_quizzes) == {(room.bob.pk, quiz.pk)}
    assert changed_by(tasks.close_quizzes) == set()
    assert changed_by(room.send, room.ada, hers, 3) == {ada}
    assert changed_by(adjustments.override, staff, homework, room.bob, 1, "") == {bob}
    assert changed_by(extensions.extend, staff, homework, room.ada, MONDAY + 9 * DAY) == {ada}
    assert ada in changed_by(extensions.extend, staff, homework, room.lab, MONDAY + 9 * DAY)
    assert bob in changed_by(record, staff, Change.Kind.PEOPLE, "Moved Bob to Lab A")
    assert changed_by(extensions.set_allowance, staff, room.ada, 0, 2) == {ada}
    assert changed_by(adjustments.void, staff, homework.items.get(), "") == {ada, bob}


def test_staff_list_who_is_missing(room, clock):
    week = room.homework()
    room.send(room.ada, room.variants(week, room.ada)[0], 1)
    clock.shift(3 * DAY)
    page = room.visit(room.instructor, f"{week.get_absolute_url()}?state=missing")
    assert [student for student, _ in page.context["rows"]] == [room.bob]


def test_an_assistant_reads_no_other_sections_extension_in_the_log(room):
    week, assistant = room.homework(), room.enrol("Tess", Role.ASSISTANT)
    assistant.sections.add(room.lab)
    other = room.course.sections.create(name="Lab B")
    extensions.extend(room.instructor, week, other, MONDAY + 9 * DAY, reason="Flooded")
    extensions.extend(assistant, week, room.lab, MONDAY + 9 * DAY, reason="Fire drill")
    log = room.read(assistant, reverse("courses:log", args=[room.course.pk]))
    assert "Fire drill" in log and "Flooded" not in log


@pytest.mark.parametrize(("at_least", "later"), [(False, 3), (True, 6)])
def test_credit_that_staff_raise_leaves_room_for_better_work(room, at_least, later):
    homework = room.homework()
    [variant] = room.variants(homework, room.ada)
    room.send(room.ada, variant, 1)
    place = variant.handout
    adjustments.set_credit(room.instructor, place.work, place.item, 1, 0.5, "", at_least)
    assert room.points(homework, room.ada) == 3
    room.send(room.ada, variant, 6)
    assert room.points(homework, room.ada) == later
