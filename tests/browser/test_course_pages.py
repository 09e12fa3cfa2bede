"""Each kind of page of a course in mid-term is accessible, and each page fits a phone."""

from datetime import timedelta

import pytest
import time_machine
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from chainmark.accounts.models import User
from chainmark.assignments import adjusting
from chainmark.courses import enrolling
from chainmark.courses.importing import import_roster
from chainmark.courses.invitations import invitation_path
from chainmark.gradebook import regrading
from chainmark.gradebook.tasks import advance_regrade
from tests.assignments.classroom import Classroom
from tests.courses.test_roster_reading import FILES, read
from tests.gradebook.test_regrading import spoil
from tests.support.pages import PHONE, check_page


@pytest.fixture
def room(transactional_db):
    room = Classroom()
    with time_machine.travel(timezone.now() - timedelta(days=9)):
        room.weeks = [room.homework(title=f"Week {n}: Gates and losses") for n in range(1, 6)]
        [room.variant] = room.variants(room.weeks[0], room.ada)
        room.send(room.ada, room.variant, 3, **{spoil(room.variant): "77"})
        room.send(room.ada, room.variants(room.weeks[1], room.ada)[0], 6)
    room.homework(title="Week 6")
    adjusting.excuse(room.instructor, room.weeks[2], room.ada, True, "In hospital")
    adjusting.override(room.instructor, room.weeks[0], room.bob, 4.5, "Done on paper")
    plan = import_roster(room.course, read((FILES / "canvas.csv").read_bytes()))
    room.entry = plan.lines[0].entry
    room.zoe = enrolling.enrol(
        room.course, User.objects.create_user("Zoe Muller"), "student", "link"
    )
    room.course.drop_lowest = 1
    room.course.save(update_fields=["drop_lowest"])
    return room


def open_page(page, name, *objects):
    assert page.goto(reverse(name, args=[getattr(each, "pk", each) for each in objects])).ok


def look_at(page, name, *objects):
    open_page(page, name, *objects)
    check_page(page, name.replace(":", "-"))


def glance_at(page, name, *objects):
    """For a page made only of parts that axe has met on another."""
    open_page(page, name, *objects)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], name


def test_the_pages_of_a_course(room, new_page, sign_in):
    page, course = new_page(viewport=PHONE), room.course
    look_at(page, "courses:invitation", invitation_path(room.entry).split("/")[2])
    glance_at(page, "courses:join", course.join_code)
    User.objects.filter(pk=room.instructor.user_id).update(is_admin=True)
    sign_in(page, room.instructor.user)
    look_at(page, "courses:list")
    look_at(page, "courses:instructors")
    look_at_people(room, page)
    look_at_gradebook(room, page)


def look_at_people(room, page):
    course = room.course
    for name in ("home", "settings", "people", "invitations", "matches"):
        look_at(page, f"courses:{name}", course)
    look_at(page, "courses:person", course, room.ada)
    for name in ("log", "add_person", "sections", "roster"):
        glance_at(page, f"courses:{name}", course)
    page.get_by_label("Class list").set_input_files(FILES / "gradescope.csv")
    page.get_by_role("button", name="Preview").click()
    page.get_by_text("Choose the columns").click()
    check_page(page, "courses-roster_preview")


def look_at_gradebook(room, page):
    course, week = room.course, room.weeks[0]
    look_at(page, "gradebook:grid", course)
    look_at(page, "gradebook:work", course, week, room.ada)
    page.get_by_label("Points, out of").fill("5")
    expect(page.get_by_role("radio", name="Override")).to_be_checked()
    look_at(page, "gradebook:sheet", course, room.variant, room.variant.submissions.get())
    glance_at(page, "gradebook:corrections", course, week)
    look_at(page, "gradebook:export", course, "canvas")

    regrade = regrading.begin_preview(week)
    page.goto(regrade.get_absolute_url())
    expect(page.get_by_role("progressbar")).to_be_visible()
    advance_regrade(regrade.pk)
    expect(page.get_by_text("Keeps 4")).to_be_visible(timeout=20_000)
    check_page(page, "gradebook-regrade")

    page.goto(course.get_absolute_url())
    page.get_by_role("button", name="View as a student").click()
    page.get_by_role("link", name="Grades").click()
    expect(page.get_by_text("Nothing you hand in counts")).to_be_visible()
    check_page(page, "gradebook-mine")
