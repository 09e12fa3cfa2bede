from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from chainmark.assignments.adjustments import override, void
from chainmark.assignments.lifecycle import Pick
from chainmark.courses.models import Enrolment
from tests.assignments.classroom import NEURON, Classroom
from tests.gradebook.pages import url
from tests.support.pages import PHONE, check_page
from tests.support.sheets import fill, right

LONG = (
    "Week 7: Vanishing and exploding gradients in deep networks, "
    "and what careful initialisation does about them"
)


@pytest.fixture
def room(transactional_db):
    room = Classroom()
    week, quiz = room.homework(title=LONG), room.quiz()
    override(room.instructor, week, room.ada, 6, "On paper")
    past = timezone.now() - timedelta(days=1)
    room.course.assignments.update(opens_at=past - timedelta(days=1), due_at=past, closes_at=past)
    override(room.instructor, quiz, room.ada, 3, "On paper")
    return room


def test_an_instructor_weights_the_course_and_a_student_sees_how(room, page, new_page, sign_in):
    sign_in(page, room.instructor.user)
    page.goto(url(room, "grid"))
    title = page.get_by_role("link", name=LONG)
    assert title.evaluate("link => link.scrollHeight <= link.clientHeight")
    page.get_by_role("link", name="Weighted categories").click()
    page.locator("[name=name-2]").fill("Exams")
    for row, weight in enumerate(("30", "0", "70")):
        page.locator(f"[name=weight-{row}]").fill(weight)
    page.get_by_label("Quiz 1").select_option(label="Exams")
    page.get_by_role("button", name="Save the categories").click()
    page.get_by_label("Lower it").check()
    check_page(page, "categories")
    page.get_by_role("button", name="Save the categories").click()
    expect(page.get_by_role("row", name="Ada")).to_contain_text("65.0%")
    check_page(page, "weighted-gradebook")

    student = new_page()
    sign_in(student, room.ada.user)
    student.goto(url(room, "mine"))
    expect(student.locator("tfoot")).to_contain_text("(30 × 100.0% + 70 × 50.0%) ÷ 100")
    check_page(student, "weighted-grades")


def test_an_export_for_moodle(room, page, sign_in):
    Enrolment.objects.filter(pk=room.ada.pk).update(email="ada@example.edu")
    sign_in(page, room.instructor.user)
    page.goto(url(room, "export", "moodle"))
    page.get_by_label("for Quiz 1").fill("10")
    check_page(page, "moodle-export")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert "ada@example.edu,Ada,100,5," in download.value.path().read_text()


def test_marks_from_paper(room, page, sign_in):
    sign_in(page, room.instructor.user)
    page.goto(url(room, "upload_marks"))
    check_page(page, "upload-marks")
    page.get_by_label("Put them into").select_option(label="Quiz 1")
    expect(page.get_by_label("Title of a new column")).to_be_hidden()
    page.get_by_label("Or paste").fill("Name\tFirst try\tRetake\nAda\t2\t5\nBob\t7\t1\nCy\t1\t1")
    page.get_by_role("button", name="Preview").click()
    page.get_by_label("Marks are in").select_option("1")
    page.get_by_role("button", name="Preview again").click()
    expect(page.get_by_role("row", name="Ada")).to_contain_text("Lower")
    check_page(page, "preview-marks")
    page.get_by_role("button", name="Save 2 marks").click()
    expect(page.get_by_role("row", name="Ada")).to_contain_text("66.7%")


def test_a_student_questions_a_mark_on_a_phone_and_staff_reply(room, page, new_page, sign_in):
    [variant] = room.variants(room.homework(), room.bob)
    student = new_page(viewport=PHONE)
    sign_in(student, room.bob.user)
    student.goto(variant.get_absolute_url())
    expect(student.get_by_text("Question a mark")).to_be_hidden()
    fill(student, right(variant.problem) | {"dW1": "7"})
    student.get_by_role("button", name="Check answers").click()
    student.get_by_text("Question a mark").click()
    student.get_by_label("About").select_option("6")
    student.get_by_label("What should staff look at?").fill("I rounded to one figure.")
    check_page(student, "ask-a-question")
    student.get_by_role("button", name="Send the question").click()
    expect(student.get_by_text("Waiting for a reply")).to_be_visible()

    sign_in(page, room.instructor.user)
    page.goto(room.course.get_absolute_url())
    page.get_by_role("link", name="1 question about marks").click()
    check_page(page, "question-queue")
    page.get_by_role("link", name="Bob").click()
    page.get_by_label("Reply").fill("Half a point for the method.")
    page.get_by_label("New points").fill("5.5")
    check_page(page, "reply-to-a-question")
    page.get_by_role("button", name="Send the reply").click()
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    student.reload()
    expect(student.get_by_text("went from 5 to 5.5")).to_be_visible()
    check_page(student, "answered-question")


def test_restoring_an_item_asks_before_it_lowers_a_grade(room, page, sign_in):
    quiz = room.quiz(Pick(NEURON, points=6), Pick("two-layer", points=6))
    void(room.instructor, quiz.items.last(), "Not taught yet")
    room.send(room.ada, room.start(quiz, room.ada)[0], 6)
    room.visit(room.ada, room.url("hand_in", quiz), {})
    sign_in(page, room.instructor.user)
    page.goto(quiz.get_absolute_url())
    page.get_by_role("link", name="Void or regrade").click()
    page.get_by_label("Restore").check()
    page.get_by_label("Reason").fill("Taught after all")
    page.get_by_role("button", name="Apply to everyone").click()
    page.get_by_label("Lower 1 student's grade").check()
    check_page(page, "restore-lowers")
    page.get_by_role("button", name="Apply to everyone").click()
    expect(page.get_by_text("counts again")).to_be_visible()
