from django.db import connection

from chainmark.assignments import handouts, tasks
from chainmark.assignments.catalogue import draw_problem
from chainmark.assignments.lifecycle import Pick, set_items
from chainmark.courses import enrolments
from chainmark.courses.models import Enrolment
from chainmark.sheets.models import Snapshot, Variant
from tests.assignments.classroom import DAY, MONDAY, NEURON


def test_each_student_keeps_variants_of_their_own(room):
    homework = room.homework(Pick(NEURON, count=3))
    hers, his = room.variants(homework, room.ada), room.variants(homework, room.bob)
    assert room.variants(homework, room.ada) == hers
    assert len({variant.problem.seed for variant in hers + his}) == 6


def test_of_two_requests_that_draw_at_once_only_one_is_kept(room):
    homework = room.homework(Pick(NEURON, count=2))
    rival = []

    def overtaken(item):
        rival[:] = room.variants(homework, room.ada)
        return draw_problem(item)

    given = handouts.hand_out(homework, [room.ada], overtaken)
    assert [handout.variant for handout in given] == rival
    assert Variant.objects.count() == Snapshot.objects.count() == 2


def test_a_draw_overtaken_by_an_edit_follows_the_edit(room):
    homework = room.homework(Pick(NEURON, count=3))

    def overtaken(item):
        set_items(homework, [Pick(NEURON, count=1)])
        return draw_problem(item)

    assert len(handouts.hand_out(homework, [room.ada], overtaken)) == 1


def test_variants_are_drawn_ahead_for_the_coming_week_and_for_late_joiners(room):
    homework = room.homework(opens_at=MONDAY + DAY)
    room.homework(opens_at=MONDAY + 30 * DAY, due_at=MONDAY + 31 * DAY, closes_at=None)
    Enrolment.objects.create(course=room.course, name="Has no account yet")
    tasks.draw_ahead()
    assert Variant.objects.count() == 2
    late = room.enrol("Cy")
    tasks.draw_ahead()
    assert Variant.objects.count() == 3
    statements = []

    def note(execute, sql, *rest):
        statements.append(sql)
        return execute(sql, *rest)

    with connection.execute_wrapper(note):
        room.variants(homework, late)
    assert statements
    assert all(sql.lstrip().startswith(("SELECT", "EXECUTE look_up")) for sql in statements)


def test_starting_the_student_view_over_leaves_nothing_behind(room):
    homework, enrolment = room.homework(), enrolments.preview_enrolment(room.instructor)
    room.send(enrolment, room.variants(homework, enrolment)[0], 2)
    [hers] = room.variants(homework, room.ada)
    enrolments.forget(Enrolment.objects.filter(pk=enrolment.pk))
    assert list(Variant.objects.all()) == [hers] and Snapshot.objects.count() == 1
