"""From an empty site to an export, by the pages alone."""

import csv
from datetime import timedelta

import time_machine
from django.utils import timezone
from playwright.sync_api import expect

from chainmark.accounts.links import issue_link
from chainmark.sheets.models import Variant
from tests.courses.test_roster_reading import FILES
from tests.support.pages import PHONE
from tests.support.sheets import fill, right

expect.set_options(timeout=20_000)


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def follow(page, *names):
    for name in names:
        page.get_by_role("link", name=name).first.click()


def make_account(page, link, email, name=None):
    page.goto(link)
    if name:
        page.get_by_label("Your name").fill(name)
    page.get_by_label("E-mail address").fill(email)
    page.get_by_label("New password").fill("gradient descends")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Account of")).to_be_visible()


def download(page, button):
    with page.expect_download() as arrival:
        press(page, button)
    return list(csv.DictReader(arrival.value.path().read_text("utf-8-sig").splitlines()))


def solve_first_problem(page):
    """Returns the points that it is worth."""
    follow(page, "Week 1", "Start")
    page.wait_for_url("**/problems/*/")
    variant = Variant.objects.get(pk=page.url.split("/")[-2])
    fill(page, right(variant.problem))
    press(page, "Check answers")
    expect(page.get_by_text("Every answer is correct").first).to_be_visible()
    return variant.handout.item.points / variant.handout.item.count


def change_grade(page, student, choice, reason, points=""):
    follow(page, "Gradebook")
    page.get_by_role("row", name=student).get_by_role("cell").nth(1).get_by_role("link").click()
    page.get_by_role("radio", name=choice).check()
    page.get_by_label("Points, out of").fill(points)
    page.get_by_label("Reason").fill(reason)
    press(page, "Save the grade")
    expect(page.get_by_text(f"Reason: {reason}")).to_be_visible()


def test_a_week_from_roster_to_export(new_page):
    administrator = new_page()
    make_account(administrator, issue_link(None), "root@example.edu", "Administrator")
    follow(administrator, "Instructors")
    administrator.get_by_label("Name", exact=True).fill("Pat Lecturer")
    press(administrator, "Make the invitation")

    pat = new_page(timezone_id="America/New_York")
    make_account(pat, administrator.locator("#link").inner_text(), "pat@example.edu")
    follow(pat, "New course")
    expect(pat.get_by_label("Time zone")).to_have_value("America/New_York")
    pat.get_by_label("Title").fill("ML 101")
    pat.get_by_label("First day").fill(f"{timezone.now() - timedelta(days=2):%Y-%m-%d}")
    press(pat, "Create the course")

    follow(pat, "Upload your roster")
    pat.get_by_label("Class list").set_input_files(FILES / "canvas.csv")
    press(pat, "Preview")
    expect(pat.get_by_text("the LMS's own test student")).to_be_visible()
    press(pat, "Import 6 students")
    links = {row["Username"]: row["Invitation"] for row in download(pat, "Download the links")}
    join_link = pat.locator("#link").inner_text()
    follow(pat, "Home", "Publish the assignments")
    pat.get_by_label("First day").fill(f"{timezone.now() - timedelta(days=2):%Y-%m-%d}")
    press(pat, "Publish the plan")

    jose = new_page(viewport=PHONE)
    make_account(jose, links["jan101"], "jose@home.example")
    on_time = solve_first_problem(jose)

    zoe = new_page()
    zoe.goto(join_link)
    follow(zoe, "Create an account")
    zoe.get_by_label("Your name").fill("Zoe Muller")
    zoe.get_by_label("E-mail").fill("zoe@home.example")
    zoe.get_by_label("Password").fill("gradient descends")
    zoe.keyboard.press("Enter")
    press(zoe, "Join as a student")
    zoe.wait_for_url("**/courses/*/")
    follow(pat, "People", "Match them to the roster")
    press(pat, "Match the ticked students")
    expect(pat.get_by_text("Matched 1 student")).to_be_visible()

    week = Variant.objects.filter(attempts=1).get().handout.work.assignment
    with time_machine.travel(week.due_at + timedelta(hours=1)):
        zoe.goto(week.course.get_absolute_url())
        late = solve_first_problem(zoe) * week.late_credit / 100
        change_grade(pat, "Priya Nair", "Excused", "In hospital")
        change_grade(pat, "Siobhán", "Override", "Done on paper", "17.5")

        follow(pat, "Week 1", "Void or regrade")
        press(pat, "Preview a regrade")
        expect(pat.get_by_text("Nobody's points would change")).to_be_visible()

        follow(jose, "ML 101", "Grades")
        expect(jose.get_by_text("Your course total so far")).to_contain_text(f"{on_time / 20:.1%}")

        follow(pat, "Gradebook", "Export", "Canvas")
        rows = download(pat, "Download")

    assert 0 < late < on_time
    assert [(row["ID"], row[week.title]) for row in rows] == [
        ("", "20"),
        ("7001", f"{on_time:g}"),
        ("7002", f"{late:g}"),
        ("7003", "EX"),
        ("7004", "17.5"),
        ("7005", "0"),
        ("7006", "0"),
    ]
