"""Each page of a course in mid-term is accessible, in both schemes and on a phone."""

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
from tests.support.pages import check_page


@pytest.fixture
def room(transactional_db):
    room = Classroom()
    with time_machine.travel(timezone.now() - timedelta(days=9)):
        room.weeks = [room.homework(title=f"Week {n}: Gates and losses") for n in range(1, 8)]
        [room.variant] = room.variants(room.weeks[0], room.ada)
        room.send(room.ada, room.variant, 3, **{spoil(room.variant): "77"})
        room.send(room.ada, room.variants(room.weeks[1], room.ada)[0], 6)
    room.homework(title="Week 8")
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


def look_at(page, name, *objects):
    address = reverse(name, args=[getattr(each, "pk", each) for each in objects])
    assert page.goto(address).ok
    check_page(page, name.replace(":", "-"))


def test_people_pages(room, page, sign_in):
    course = room.course
    look_at(page, "courses:invitation", invitation_path(room.entry).split("/")[2])
    look_at(page, "courses:join", course.join_code)
    User.objects.filter(pk=room.instructor.user_id).update(is_admin=True)
    sign_in(page, room.instructor.user)
    look_at(page, "courses:list")
    look_at(page, "courses:instructors")
    for name in ("home", "settings", "log", "people", "add_person", "sections", "invitations"):
        look_at(page, f"courses:{name}", course)
    look_at(page, "courses:person", course, room.ada)
    look_at(page, "courses:matches", course)
    look_at(page, "courses:roster", course)
    page.get_by_label("Class list").set_input_files(FILES / "gradescope.csv")
    page.get_by_role("button", name="Preview").click()
    page.get_by_text("Choose the columns").click()
    check_page(page, "courses-roster_preview")


def test_gradebook_pages(room, page, sign_in):
    course, week = room.course, room.weeks[0]
    sign_in(page, room.instructor.user)
    look_at(page, "gradebook:grid", course)
    look_at(page, "gradebook:work", course, week, room.ada)
    look_at(page, "gradebook:sheet", course, room.variant, room.variant.submissions.get())
    look_at(page, "gradebook:corrections", course, week)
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
