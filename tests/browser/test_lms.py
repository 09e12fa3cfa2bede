"""Chromium, with the LMS at 127.0.0.1 and the site at localhost: two sites, as in real use."""

# ruff: noqa: F811

import pytest
from django.core.signals import request_started

from chainmark.assignments.adjustments import override
from chainmark.courses.models import Course, Enrolment
from chainmark.lti.models import Member, Platform
from tests.lti.conftest import reference, start, sync, tool_key  # noqa: F401
from tests.lti.loopback import Reply
from tests.lti.stand_ins import Registrar
from tests.lti.visiting import Visitor, homework
from tests.support.pages import check_page


@pytest.fixture
def no_cookies_in_frames():
    """As Safari has it."""

    def strip(environ, **_):
        if environ.get("HTTP_SEC_FETCH_DEST") == "iframe":
            environ.pop("HTTP_COOKIE", None)

    request_started.connect(strip)
    yield
    request_started.disconnect(strip)


def in_frame(page, lms, sub, link):
    page.goto(f"{lms.url}/course?as={sub}&link={link}")
    return page.frame_locator("iframe")


def window_from(page, control):
    with page.context.expect_page() as opened:
        control.click()
    window = opened.value
    window.complaints = page.complaints
    return window


def test_from_the_first_launch_to_a_students_assignment(reference, new_page, sync):
    page = new_page()
    frame = in_frame(page, reference, "ida", "pick")
    window = window_from(page, frame.get_by_role("button", name="Set up in a new window"))
    window.get_by_role("heading", name="Welcome, Ida Noether").wait_for()
    window.get_by_role("button", name="I am new here").click()
    window.get_by_role("heading", name="Set up Machine Learning").wait_for()
    window.get_by_role("button", name="Create and link").click()
    window.get_by_text("is linked to Reference").wait_for()
    course = Course.objects.get()
    first, _ = homework(course, "Week 1"), homework(course, "Week 2")

    frame.get_by_role("button", name="Continue").first.click()
    frame.get_by_label("Week 1").check()
    frame.get_by_role("button", name="Add to Reference").click()
    frame.get_by_role("heading", name="Placed 1").wait_for()

    student = new_page()
    frame = in_frame(student, reference, "ada", 0)
    work = window_from(student, frame.get_by_role("button", name="Open in a new window"))
    work.wait_for_url(f"**{first.get_absolute_url()}")
    assert work.get_by_label("Account of Ada Byron").is_visible()

    reference.people |= {"bo": ("Bo Chen", "Learner"), "cy": ("Cy Young", "Learner")}
    sync()
    Enrolment.objects.create(course=course, name="Di Fox")
    for name in ("Ada Byron", "Bo Chen"):
        enrolment = Enrolment.objects.get(name=name)
        override(Enrolment.objects.get(role="instructor"), first, enrolment, 4, "Oral exam")
    answer, refusal = reference.answer, Reply({"error": "Still unpublished"}, 422)
    reference.answer = lambda call: refusal if b'"bo"' in call.body else answer(call)
    sync()
    reference.answer = answer
    Member.objects.filter(sub="cy").update(has_vanished=True)
    window.get_by_role("link", name="LMS", exact=True).click()
    window.get_by_text("Publish the assignment there").wait_for()
    check_page(window, "lti-course")
    window.get_by_role("link", name="Bo Chen").click()
    check_page(window, "lti-person")
    window.get_by_role("button", name="Send again").click()
    window.get_by_text("1 score will be sent").wait_for()
    sync()
    assert [score["userId"] for _, score in reference.scores] == ["ada", "bo"]


def test_where_frames_get_no_cookies_a_window_takes_over(reference, page, no_cookies_in_frames):
    Visitor(reference, "ida").set_up_course()
    homework(Course.objects.get(), "Week 1")
    frame = in_frame(page, reference, "ida", "pick")
    window = window_from(page, frame.get_by_role("link", name="Open in a new window"))
    window.get_by_label("Week 1").check()
    check_page(window, "lti-picker")
    with window.expect_event("close"):
        window.get_by_role("button", name="Add to Reference").click()
    frame.get_by_role("heading", name="Placed 1").wait_for()

    frame = in_frame(page, reference, "ada", 0)
    window = window_from(page, frame.get_by_role("link", name="Open in a new window"))
    window.get_by_label("Account of Ada Byron").wait_for()
    assert window.get_by_role("heading", name="Week 1").is_visible()


def test_an_administrator_registers_an_lms(page, sign_in, make_user, tool_key, start, sync):
    lms = start()
    lms.answer = lambda call: Reply(status=404)
    sign_in(page, make_user("Administrator", is_admin=True))
    page.goto("/lms/")
    page.get_by_role("link", name="Moodle").click()
    page.get_by_label("Address of the LMS").last.fill(lms.url.replace("http", "ftp"))
    page.get_by_label("Client ID").fill("client")
    page.get_by_role("button", name="Register", exact=True).click()
    page.get_by_text("is not a web address").wait_for()
    check_page(page, "lti-register")
    page.get_by_label("Address of the LMS").last.fill(f"{lms.url}/my/")
    page.get_by_role("button", name="Register", exact=True).click()
    page.get_by_text("Needs a deployment ID").wait_for()
    sync()
    page.reload()
    assert [call.path for call in lms.calls] == ["/mod/lti/certs.php"]
    page.get_by_text("Its keys could not be fetched").wait_for()
    check_page(page, "lti-platforms")


def test_an_lms_registers_itself_in_its_own_frame(page, new_page, sign_in, make_user, start):
    lms = start(Registrar)
    sign_in(page, make_user("Administrator", is_admin=True))
    page.goto("/lms/new/moodle/")
    page.get_by_label("Address of the LMS").first.fill(lms.url)
    page.get_by_role("button", name="Make a registration link").click()
    link = page.locator("#paste-registration-link").text_content()
    check_page(page, "lti-registration-link")

    theirs = new_page()
    theirs.goto(lms.opening(link))
    check_page(theirs, "lti-registering")
    theirs.goto(f"{lms.url}/admin?link={link}")
    frame = theirs.frame_locator("iframe")
    frame.get_by_role("button", name="Register").click()
    back = frame.get_by_role("button", name="Back to Moodle")
    back.wait_for()
    theirs.frames[-1].wait_for_load_state()  # The button shows before its script has run.
    back.click()
    theirs.get_by_text("org.imsglobal.lti.close").wait_for()
    assert Platform.objects.get().deployments == ["7"]
