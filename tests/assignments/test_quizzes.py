import re

import pytest
from django.urls import reverse

from chainmark.assignments import adjustments, extensions, tasks
from chainmark.assignments.grades import State, grade_for
from chainmark.assignments.lifecycle import Pick
from chainmark.assignments.quiz_start import start_quiz
from chainmark.assignments.withholding import withheld_variants
from chainmark.courses.enrolments import preview_enrolment
from chainmark.sheets.models import Variant
from tests.assignments.classroom import DAY, MINUTE, MONDAY, NEURON
from tests.assignments.test_editor import pick, save


def close(clock, quiz):
    clock.move_to(quiz.closes_at + MINUTE)
    tasks.close_quizzes()


def test_problems_drawn_ahead_stay_hidden_until_the_clock_starts(room):
    quiz = room.quiz()
    tasks.draw_ahead()
    variant = room.ada.user.variants.get()
    page = room.read(room.ada, quiz.get_absolute_url())
    assert "20 minutes" in page and variant.title not in page
    assert room.visit(room.ada, variant.get_absolute_url()).status_code == 403
    assert room.visit(room.ada, room.url("next", quiz)).url == quiz.get_absolute_url()
    assert room.visit(room.ada, room.url("start", quiz), {}).url == variant.get_absolute_url()


def test_starting_again_neither_resets_the_clock_nor_rerolls(room, clock):
    quiz = room.quiz()
    variants = room.start(quiz, room.ada)
    clock.shift(5 * MINUTE)
    assert room.start(quiz, room.ada) == variants
    assert grade_for(quiz, room.ada).deadline.ends == MONDAY + 20 * MINUTE


def links_under(page):
    outcome = page[page.index('id="outcome"') :]
    return {title: url for url, title in re.findall(r'class="button" href="(.+?)">(.+?)<', outcome)}


@pytest.mark.parametrize(
    ("voided", "following"),
    [((), (1, 2, None)), ((1,), (2, 2, None)), ((0, 2), (1, None, None))],
)
def test_each_problem_leads_to_the_next_that_counts(room, voided, following):
    quiz = room.quiz(Pick(NEURON), Pick("two-layer"), Pick("bce-update"))
    variants = room.start(quiz, room.ada)
    for place in voided:
        adjustments.void(room.instructor, variants[place].handout.item, "A misprint")
    urls, overview = [variant.get_absolute_url() for variant in variants], quiz.get_absolute_url()
    assert room.visit(room.ada, room.url("start", quiz), {}).url == urls[0 in voided]
    assert room.visit(room.ada, room.url("next", quiz)).url == urls[0 in voided]
    assert [links_under(room.read(room.ada, url)) for url in urls] == [
        {"Quiz overview": overview} | ({"Next problem": urls[place]} if place else {})
        for place in following
    ]


def test_a_second_sitting_leads_through_its_own_problems_whatever_the_first_earned(room):
    quiz = room.quiz(Pick(NEURON, count=2, points=12))
    room.send(room.ada, room.start(quiz, room.ada)[0], 6)
    room.visit(room.ada, room.url("hand_in", quiz), {})
    extensions.extend(room.instructor, quiz, room.ada, sit_again=True)
    first, second = (variant.get_absolute_url() for variant in room.start(quiz, room.ada))
    assert room.visit(room.ada, room.url("next", quiz)).url == first
    assert links_under(room.read(room.ada, first))["Next problem"] == second


@pytest.mark.parametrize("minutes", [-1, 61])
def test_it_cannot_start_outside_its_times(room, clock, minutes):
    quiz = room.quiz()
    clock.shift(minutes * MINUTE)
    room.visit(room.ada, room.url("start", quiz), {})
    assert quiz.works.get().started_at is None


def test_the_final_answers_count_not_the_best(room, clock):
    quiz = room.quiz()
    [variant] = room.start(quiz, room.ada)
    for right in (2, 6, 4, 2):
        clock.shift(MINUTE)
        room.send(room.ada, variant, right)
    room.visit(room.ada, room.url("hand_in", quiz), {})
    assert room.send(room.ada, variant, 5).status_code == 409
    close(clock, quiz)
    assert room.points(quiz, room.ada) == 2


def test_a_draft_is_handed_in_when_time_runs_out_with_the_tab_closed(room, clock):
    quiz = room.quiz(Pick(NEURON, count=2, points=12))
    drafted, _ = room.start(quiz, room.ada)
    room.send(room.ada, drafted, 4, action="draft", **{"answer-dW1": "0.3 +"})
    clock.shift(20 * MINUTE)
    tasks.close_quizzes()
    assert not drafted.submissions.exists()

    clock.shift(MINUTE)
    assert room.send(room.ada, drafted, 6, action="draft").status_code == 409
    tasks.close_quizzes()
    tasks.close_quizzes()
    assert drafted.submissions.get().received_at == MONDAY + 20 * MINUTE
    close(clock, quiz)
    assert room.points(quiz, room.ada) == 4


def test_no_page_depends_on_the_marks_until_the_close(room, clock):
    quiz = room.quiz()
    [variant] = room.start(quiz, room.ada)
    room.read(room.ada, variant.get_absolute_url())
    room.send(room.ada, variant, 6)
    room.visit(room.ada, room.url("hand_in", quiz), {})
    submission = variant.submissions.get()
    urls = [
        *(quiz.get_absolute_url(), room.url("list"), room.course.get_absolute_url()),
        *(reverse("gradebook:mine", args=[room.course.pk]), variant.get_absolute_url()),
    ]

    def pages():
        texts = [room.read(room.ada, url) for url in urls]
        return [re.sub(r"[A-Za-z0-9]{64}", "", text) for text in texts]  # CSRF tokens

    def swap_marks():
        """Makes the right sheet look all wrong, or right again."""
        score = 1 - submission.score
        for mark in submission.marks["marks"].values():
            mark.update(verdict="correct" if score else "incorrect", credit=score)
        submission.score, submission.solved = score, bool(score)
        submission.save()
        Variant.objects.update(
            best_score=score, first_score=score, solved_at=MONDAY if score else None
        )

    def depends_on_marks():
        before = pages()
        swap_marks()
        return [old != new for old, new in zip(before, pages(), strict=True)]

    assert not any(depends_on_marks())
    assert (
        room.visit(room.ada, reverse("sheets:solution", args=[variant.pk]), {}).status_code == 409
    )
    assert grade_for(quiz, room.ada)[:2] == (State.WITHHELD, None)
    close(clock, quiz)
    urls.remove(room.course.get_absolute_url())  # which lists only what is open
    assert all(depends_on_marks())


def test_marks_are_released_for_each_student_at_their_own_close(room, clock):
    quiz = room.quiz()
    extensions.extend(room.instructor, quiz, room.bob, MONDAY + DAY)
    [_], [his] = room.start(quiz, room.ada), room.start(quiz, room.bob)
    close(clock, quiz)
    assert list(withheld_variants(quiz.works.all())) == [his]
    assert [room.points(quiz, student) for student in (room.ada, room.bob)] == [0, None]
    clock.shift(DAY)
    room.read(room.bob, quiz.get_absolute_url())
    assert not withheld_variants(quiz.works.all()).exists()


def test_standing_extra_time_outlasts_the_class_close(room, clock):
    quiz = room.quiz(due_at=MONDAY + 20 * MINUTE, closes_at=MONDAY + 20 * MINUTE)
    extensions.set_allowance(room.instructor, room.ada, extra_time=50, extra_days=0)
    [hers], [his] = room.start(quiz, room.ada), room.start(quiz, room.bob)
    clock.shift(30 * MINUTE)
    tasks.close_quizzes()
    assert room.send(room.ada, hers, 6).status_code == 302
    assert room.send(room.bob, his, 6).status_code == 409


def test_practice_homework_and_other_quizzes_close_while_it_runs(room, clock):
    homework, quiz, other = room.homework(), room.quiz(), room.quiz()
    [problem] = room.variants(homework, room.ada)
    aids = [reverse("practice:topics"), problem.get_absolute_url(), homework.get_absolute_url()]

    def statuses(student):
        return {room.visit(student, url).status_code for url in aids}

    room.start(quiz, room.ada)
    assert statuses(room.ada) == {403}
    assert room.visit(room.bob, aids[0]).status_code == 200
    room.visit(room.ada, room.url("start", other), {})
    assert other.works.get().started_at is None
    clock.shift(21 * MINUTE)
    assert statuses(room.ada) == {200}


def test_another_sitting_has_fresh_numbers_and_is_withheld_again(room, clock):
    quiz = room.quiz()
    [first] = room.start(quiz, room.ada)
    room.send(room.ada, first, 3)
    close(clock, quiz)
    form = {"due_at": "2027-03-02T12:00", "sit_again": "on"}
    room.visit(room.instructor, room.url("extend_student", quiz, room.ada), form)
    assert room.points(quiz, room.ada) is None
    solution = reverse("sheets:solution", args=[first.pk])
    assert room.visit(room.ada, solution, {}).status_code == 409

    [second] = room.start(quiz, room.ada)
    assert second.problem.givens != first.problem.givens
    assert room.visit(room.ada, first.get_absolute_url()).status_code == 403
    room.send(room.ada, second, 5)
    assert room.points(quiz, room.ada) is None
    clock.shift(2 * DAY)
    tasks.close_quizzes()
    assert room.points(quiz, room.ada) == 5


def test_a_later_close_alone_does_not_reopen_a_finished_sitting(room, clock):
    quiz = room.quiz()
    [variant] = room.start(quiz, room.ada)
    clock.shift(21 * MINUTE)
    extensions.extend(room.instructor, quiz, room.lab, MONDAY + DAY, extra_minutes=30)
    assert room.send(room.ada, variant, 6).status_code == 409


def test_marks_and_solutions_are_held_again_when_the_close_moves_later(room, clock):
    quiz = room.quiz()
    [hers], _ = room.start(quiz, room.ada), room.start(quiz, room.bob)
    room.send(room.ada, hers, 3)
    close(clock, quiz)

    def points():
        return [room.points(quiz, student) for student in (room.ada, room.bob)]

    extensions.extend(room.instructor, quiz, room.lab, MONDAY + DAY)
    assert points() == [None, 0]
    save(room, quiz, pick() | {"kind": "quiz"})
    assert points() == [None, None]
    assert room.visit(room.ada, reverse("sheets:solution", args=[hers.pk]), {}).status_code == 409
    assert room.send(room.ada, hers, 6).status_code == 409
    close(clock, quiz)
    assert points() == [3, 0]


def test_a_quiz_left_running_in_the_student_view_says_how_to_end_it(room):
    start_quiz(room.quiz(), preview_enrolment(room.instructor))
    assert "View as a student" in room.visit(room.instructor, reverse("practice:topics")).text


def test_the_overview_counts_what_is_answered_while_the_clock_runs(room):
    quiz = room.quiz()
    [variant] = room.start(quiz, room.ada)
    room.send(room.ada, variant, 4, action="draft")
    assert "4 of 6 answered" in room.read(room.ada, quiz.get_absolute_url())
