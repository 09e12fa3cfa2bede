"""An instructor's term, from an empty site to the next one's copy, by the pages alone.

`test_every_page.py` checks each page as it first opens. Here are the states that come later.
"""

import csv
import re
from datetime import timedelta

import time_machine
from django.utils import timezone
from playwright.sync_api import expect

from chainmark.accounts.links import issue_link
from chainmark.sheets.models import Variant
from tests.courses.test_roster_reading import FILES
from tests.support.pages import PHONE, check_page
from tests.support.programs import wait_until
from tests.support.sheets import fill, right


def press(page, name, confirm=False):
    page.get_by_role("button", name=name).first.click()
    if confirm:
        page.get_by_role("dialog").get_by_role("button", name=name).click()


def follow(page, *names):
    for name in names:
        page.get_by_role("link", name=name).first.click()


def type_in(page, **fields):
    for name, text in fields.items():
        page.locator(f"main [name={name}]").fill(text)


def make_account(page, **fields):
    type_in(page, **fields)
    page.locator("[type=password]").fill("gradient descends")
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
    type_in(page, points=points, reason=reason)
    press(page, "Save the grade")
    expect(page.get_by_text(f"Reason: {reason}")).to_be_visible()


def open_mail(page, mailoutbox, address):
    wait_until(lambda: [mail for mail in mailoutbox if mail.to == [address]], "the invitation")
    [mail] = (mail for mail in mailoutbox if mail.to == [address])
    page.goto(re.search(r"http\S+", mail.body)[0])


def start_course(administrator, pat):
    administrator.goto(issue_link(None))
    make_account(administrator, name="Administrator", email="root@example.edu")
    follow(administrator, "Instructors")
    type_in(administrator, name="Pat Lecturer")
    press(administrator, "Make the invitation")
    pat.goto(administrator.locator("#link").inner_text())
    make_account(pat, email="pat@example.edu")

    first_day = f"{timezone.now() - timedelta(days=2):%Y-%m-%d}"
    follow(pat, "New course")
    expect(pat.get_by_label("Time zone")).to_have_value("America/New_York")
    type_in(pat, title="ML 101", starts_on=first_day)
    press(pat, "Create the course")
    follow(pat, "Publish the assignments")
    type_in(pat, starts_on=first_day, weeks="12")
    pat.keyboard.press("Tab")
    expect(pat.get_by_text("Week 12: Debugging")).to_be_visible()
    press(pat, "Publish the plan")


def upload_rosters(pat):
    """Canvas's, and then a list in Polish that gives one of its students an address."""
    follow(pat, "Home", "Upload your roster")
    pat.get_by_label("Class list").set_input_files(FILES / "canvas.csv")
    press(pat, "Preview")
    expect(pat.get_by_text("the LMS's own test student")).to_be_visible()
    check_page(pat, "roster-preview")
    press(pat, "Import 6 students")
    follow(pat, "People", "Upload a roster")
    type_in(pat, text="Konto;Poczta\njan101;jose@example.edu")
    press(pat, "Preview")
    expect(pat.get_by_role("alert")).to_contain_text("No column is headed")
    check_page(pat, "roster-columns")
    pat.get_by_label("Header").select_option("1")
    pat.get_by_label("Username").select_option("0")
    pat.get_by_label("E-mail address").select_option("1")
    press(pat, "Preview again")
    press(pat, "Import 1 student")


def join_by_link(pat, zoe):
    zoe.goto(pat.locator("#link").inner_text())
    follow(zoe, "Create an account")
    zoe.get_by_label("Your name").fill("Zoe Muller")
    make_account(zoe, email="zoe@home.example")
    press(zoe, "Join as a student")
    zoe.wait_for_url("**/courses/*/")
    follow(pat, "Home", "Match them to the roster")
    check_page(pat, "matches")
    press(pat, "Match the ticked students")
    expect(pat.get_by_text("Matched 1 student")).to_be_visible()


def assist(pat, tam, mailoutbox):
    follow(pat, "People", "Add staff")
    type_in(pat, name="Tam Assistant", email="tam@example.edu")
    press(pat, "Add to the course")
    expect(pat.get_by_text("Choose the assistant's sections")).to_be_visible()
    check_page(pat, "form-error")
    pat.get_by_label("ML 101 A").check()
    press(pat, "Add to the course")
    press(pat, "Mail it")

    open_mail(tam, mailoutbox, "tam@example.edu")
    make_account(tam)
    follow(tam, "Week 1", "Extend for Anneke")
    press(tam, "Grant the extension")
    expect(tam.get_by_role("row", name="Anneke")).to_contain_text("Not yet due")
    expect(tam.get_by_role("link", name="Edit")).to_have_count(0)
    check_page(tam, "assistant")


def regrade(pat, variant):
    """As if an earlier release had marked a right sheet wrong."""
    variant.submissions.update(score=0)
    Variant.objects.filter(pk=variant.pk).update(best_score=0)
    follow(pat, "Week 1", "Void or regrade")
    press(pat, "Preview a regrade")
    expect(pat.get_by_role("row", name="José")).to_contain_text("Up")
    check_page(pat, "regrade")
    type_in(pat, reason="The marking was wrong")
    press(pat, "Apply the regrade")
    expect(pat.get_by_text("The regrade is done")).to_be_visible()


def test_a_term_from_roster_to_export(new_page, settings, mailoutbox):
    settings.MAIL_ENABLED = True
    pat, jose, other = (
        new_page(timezone_id="America/New_York"),
        new_page(viewport=PHONE),
        new_page(),
    )
    start_course(other, pat)
    upload_rosters(pat)
    follow(pat, "Invite students")
    press(pat, "Mail 1 invitation")
    open_mail(jose, mailoutbox, "jose@example.edu")
    make_account(jose)
    on_time = solve_first_problem(jose)
    variant = Variant.objects.get(attempts=1)
    week = variant.handout.work.assignment

    links = {row["Username"]: row["Invitation"] for row in download(pat, "Download the links")}
    other.context.clear_cookies()
    other.goto(links["pn103"])
    expect(other.get_by_label("Your name")).to_have_value("Priya Nair")
    join_by_link(pat, other)

    with time_machine.travel(week.due_at + timedelta(hours=1)):
        other.reload()
        late = solve_first_problem(other) * week.late_credit / 100
        other.context.clear_cookies()
        assist(pat, other, mailoutbox)
        change_grade(pat, "Priya Nair", "Excused", "In hospital")
        change_grade(pat, "Siobhán", "Override", "Done on paper", "7.5")
        regrade(pat, variant)
        follow(jose, "ML 101", "Grades")
        expect(jose.get_by_text("Your course total so far")).to_contain_text(f"{on_time / 10:.1%}")

        follow(pat, "Gradebook")
        check_page(pat, "gradebook")
        follow(pat, "王")
        press(pat, "Drop", confirm=True)
        expect(pat.get_by_text("Their work is kept.")).to_be_visible()
        follow(pat, "Gradebook", "Export", "Canvas")
        rows = download(pat, "Download")

    assert 0 < late < on_time
    assert {row["ID"]: row[week.title] for row in rows} == {
        "": "10",
        "7001": f"{on_time:g}",
        "7002": f"{late:g}",
        "7003": "EX",
        "7004": "7.5",
        "7005": "",
    }
    follow(pat, "Settings", "Copy to a new term")
    press(pat, "Make the copy")
    follow(pat, "Publish the assignments")
    press(pat, "Publish 12 drafts", confirm=True)
    expect(pat.get_by_text("Published 12 assignments")).to_be_visible()
