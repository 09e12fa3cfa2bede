"""What is sent and when. Sheets go in through the real pages."""

from datetime import datetime, timedelta

import pytest
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from chainmark.assignments import adjustments, extensions
from chainmark.assignments.lifecycle import Pick
from chainmark.assignments.quizzes import settle_quizzes
from chainmark.gradebook import regrades
from chainmark.gradebook.tasks import advance_regrade
from chainmark.lti import score_delivery, tasks
from chainmark.lti.models import Column, Score
from chainmark.sheets.models import Submission, Variant
from tests.assignments.classroom import DAY, MINUTE, NEURON
from tests.lti.loopback import Reply
from tests.lti.stand_ins import SUBMISSION, member


def placed(lms, room, assignment):
    lms.launch("ada", assignment=assignment)
    return assignment, *room.variants(assignment, room.ada)


def test_a_submission_reaches_the_lms_later_with_its_real_time(canvas, room, sync, clock):
    homework, variant = placed(canvas, room, room.homework())
    sync()
    calls, received = len(canvas.site.calls), timezone.now()
    queries = []

    def noted(execute, sql, *rest):
        queries.append(sql)
        return execute(sql, *rest)

    with connection.execute_wrapper(noted):
        room.send(room.ada, variant, right=3)
    assert len(canvas.site.calls) == calls
    assert queries and not any("lti_" in sql for sql in queries)
    clock.shift(5 * MINUTE)
    sync()
    [score] = canvas.submissions
    assert canvas.percent(homework) == 50
    assert datetime.fromisoformat(score["submission"]["submittedAt"]) == received


def test_only_changes_are_sent(canvas, room, sync, clock):
    _, variant = placed(canvas, room, room.homework())
    for right, total in ((3, 1), (2, 1), (6, 2)):
        room.send(room.ada, variant, right)
        sync()
        clock.shift(DAY / 2)
        sync()
        assert len(canvas.accepted) == len(canvas.submissions) == total


def test_zero_is_a_score(moodle, room, sync):
    homework, _ = placed(moodle, room, room.homework())
    adjustments.override(room.instructor, homework, room.ada, 0, "Copied")
    sync()
    [score] = moodle.accepted
    assert (score["scoreGiven"], score["scoreMaximum"]) == (0, 6)
    assert score["gradingProgress"] == "FullyGraded" and SUBMISSION not in score


def test_an_override_is_no_new_submission_and_an_excusal_takes_the_grade_back(canvas, room, sync):
    homework, variant = placed(canvas, room, room.homework())
    for right in (3, 2):
        room.send(room.ada, variant, right)
        sync()
    adjustments.override(room.instructor, homework, room.ada, 6, "Appeal")
    sync()
    assert canvas.percent(homework) == 100
    adjustments.excuse(room.instructor, homework, room.ada, True, "Ill")
    sync()
    assert (canvas.percent(homework), len(canvas.accepted), len(canvas.submissions)) == (None, 3, 1)


def test_a_regrade_is_sent_and_is_no_new_submission(canvas, room, sync, clock):
    homework, variant = placed(canvas, room, room.homework())
    room.send(room.ada, variant, right=6)
    # As a grader with a fault would have left it.
    Submission.objects.update(score=0.5, solved=False)
    Variant.objects.update(best_score=0.5, first_score=0.5, solved_at=None)
    sync()
    assert canvas.percent(homework) == 50
    clock.shift(10 * MINUTE)
    regrade = regrades.begin_preview(homework)
    advance_regrade(regrade.pk)
    regrades.begin_applying(regrade, room.instructor, "A fault was mended", may_lower=False)
    advance_regrade(regrade.pk)
    sync()
    assert (canvas.percent(homework), len(canvas.submissions)) == (100, 1)


def test_voids_and_extensions_change_no_mark_but_are_sent(canvas, room, sync, clock):
    homework = room.homework(Pick(NEURON, points=6), Pick("sigmoid-overshoot", points=6))
    _, variant, _ = placed(canvas, room, homework)
    clock.shift(3 * DAY)
    room.send(room.ada, variant, right=6)
    sync()
    assert canvas.percent(homework) == 25
    clock.shift(10 * MINUTE)
    sync()
    extensions.extend(room.instructor, homework, room.lab, due_at=homework.closes_at)
    sync()
    assert canvas.percent(homework) == 50
    adjustments.void(room.instructor, homework.items.last(), "Unclear")
    sync()
    assert canvas.percent(homework) == 100


def test_a_quiz_is_held_until_it_closes(canvas, room, sync, clock):
    quiz = room.quiz()
    canvas.launch("ada", assignment=quiz)
    [variant] = room.start(quiz, room.ada)
    room.send(room.ada, variant, right=3)
    clock.shift(30 * MINUTE)
    settle_quizzes()
    sync()
    resend = reverse("lti:resend", args=[room.course.pk])
    room.visit(room.instructor, resend, {"assignment": quiz.pk})
    sync()
    assert (canvas.calls("/scores"), Score.objects.get().state) == ([], "held")
    clock.shift(31 * MINUTE)
    settle_quizzes()
    sync()
    assert (canvas.percent(quiz), len(canvas.submissions)) == (50, 1)


def test_a_quiz_that_reopens_leaves_the_lms_until_it_closes_again(canvas, room, sync, clock):
    quiz = room.quiz()
    canvas.launch("ada", assignment=quiz)
    room.send(room.ada, room.start(quiz, room.ada)[0], right=3)
    clock.shift(61 * MINUTE)
    settle_quizzes()
    sync()
    assert canvas.percent(quiz) == 50
    extensions.extend(room.instructor, quiz, room.lab, due_at=quiz.due_at + 30 * MINUTE)
    for _ in range(2):
        clock.shift(10 * MINUTE)
        sync()
        assert canvas.percent(quiz) is None
    clock.shift(11 * MINUTE)
    sync()
    assert canvas.percent(quiz) == 50


def test_work_done_before_the_column_or_the_launch_is_sent(canvas, room, sync, clock):
    homework = room.homework()
    room.send(room.ada, room.variants(homework, room.ada)[0], right=3)
    clock.shift(10 * MINUTE)
    canvas.launch("bob", assignment=homework)
    sync()
    clock.shift(10 * MINUTE)
    canvas.launch("ada")
    sync()
    assert [score["userId"] for score in canvas.accepted] == ["ada"]


def test_a_column_is_found_without_any_launch_of_it(canvas, room, sync):
    homework = room.homework()
    canvas.members = [member("cy")]
    canvas.columns = [
        {"id": canvas.column(homework), "resourceId": f"chainmark-{homework.pk}"},
        {"id": f"{canvas.site.url}/columns/other", "resourceId": None},
    ]
    sync()
    adjustments.override(
        room.instructor, homework, room.course.enrolments.get(name="Cy"), 3, "Oral"
    )
    sync()
    assert canvas.percent(homework, "cy") == 50


def test_a_column_is_made_once_and_forgotten_when_deleted(canvas, room, sync, clock):
    homework, url = room.homework(), reverse("lti:add_column", args=[room.course.pk])
    canvas.launch("ada")
    sync()
    # The LMS makes it, and the answer is lost.
    canvas.trouble = [canvas.serve, lambda call: canvas.serve(call) and None]
    for _ in range(2):
        room.visit(room.instructor, url, {"assignment": homework.pk})
        sync()
    assert [column["id"] for column in canvas.columns] == [Column.objects.get().url]
    canvas.columns, canvas.trouble = [], [Reply(status=404)]
    adjustments.override(room.instructor, homework, room.ada, 3, "Oral")
    sync()
    clock.shift(16 * MINUTE)
    sync()
    assert not Column.objects.exists()


@pytest.mark.parametrize("wait", [timedelta(), timedelta(milliseconds=400)])
def test_moodle_takes_several_scores_within_a_second(moodle, room, sync, clock, wait):
    homework, variant = placed(moodle, room, room.homework())
    for right in (1, 2, 3):
        room.send(room.ada, variant, right)
        sync()
        clock.shift(wait)
    assert (moodle.percent(homework), len(moodle.calls("/scores"))) == (50, 3)
    assert moodle.calls("/scores")[0].path == f"/columns/{homework.pk}/scores"


def test_a_score_that_changes_during_its_post_is_sent_again(canvas, room, sync, monkeypatch):
    homework, variant = placed(canvas, room, room.homework())
    room.send(room.ada, variant, right=3)
    make_grade = score_delivery._grade

    def meanwhile(*arguments):
        adjustments.override(room.instructor, homework, room.ada, 6, "Appeal")
        tasks.find_changed_scores.apply()
        return make_grade(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(score_delivery, "_grade", meanwhile)
        sync()
    assert (canvas.percent(homework), Score.objects.get().state) == (50, "waiting")
    sync()
    assert canvas.percent(homework) == 100
