"""The pages around the work: signing in, one's account, and each way of being turned away."""

import re

import pytest
from django.template.loader import render_to_string
from playwright.sync_api import expect

from chainmark.accounts.links import issue_link
from chainmark.sheets import rules
from tests.support.pages import check_page


def press(page, name):
    page.get_by_role("button", name=name).click()


def test_a_newcomer_is_told_what_to_fix(page, student):
    page.goto("/")
    check_page(page, "welcome")
    page.get_by_role("link", name="Start practising").click()
    page.get_by_label("Your name").fill("Student")
    page.get_by_label("E-mail address").fill(student.email)
    page.get_by_label("Password").fill("short")
    press(page, "Create my account")
    expect(page.get_by_text("too short")).to_be_visible()
    check_page(page, "signup")

    page.goto("/accounts/login/")
    page.get_by_label("E-mail address or username").fill(student.email)
    page.get_by_label("Password").fill("forgotten")
    press(page, "Sign in")
    expect(page.get_by_text("do not match")).to_be_visible()
    check_page(page, "login")
    page.get_by_role("link", name="Forgot your password?").click()
    expect(page.get_by_text("Ask your instructor")).to_be_visible()


def test_a_link_sets_a_password_and_then_is_spent(page, student):
    link = issue_link(student, next_url="/accounts/", choose_password=True)
    page.goto(link)
    check_page(page, "link")
    page.get_by_label("New password").fill("gradient descends")
    press(page, "Continue")
    expect(page.get_by_role("heading", name="Your account")).to_be_visible()
    check_page(page, "account")
    page.get_by_role("link", name="Change password").click()
    check_page(page, "password")
    assert page.goto(link).status == 410
    check_page(page, "link-spent")


def test_no_refusal_is_a_dead_end(page, sign_in, student, monkeypatch):
    closure = rules.Closure("A quiz is running.", rules.Link("Back to the quiz", "/"))
    sign_in(page, student)
    assert page.goto("/nowhere/").status == 404
    check_page(page, "not-found")
    assert page.goto("/inspector/?x=nan").status == 400
    check_page(page, "inspector-unworkable")
    monkeypatch.setattr(rules, "aids_closure", lambda *_: closure)
    assert page.goto("/practice/").status == 403
    expect(page.get_by_role("link", name="Back to the quiz")).to_be_visible()
    check_page(page, "closed")


@pytest.mark.parametrize("fault", ["400", "403", "403_csrf", "429", "500"])
def test_the_other_faults_share_that_page_and_need_no_request(fault):
    page = render_to_string(f"{fault}.html")
    assert re.search(r'<div class="empty">\s*<h1>.+Go to the start', page, re.DOTALL)
