"""Getting in and back in, on a phone. `test_every_page.py` looks at each page by itself."""

import re

import pytest
from django.template.loader import render_to_string
from playwright.sync_api import expect

from chainmark.accounts.links import issue_link
from tests.support.pages import PHONE, check_page

PASSWORD = "gradient descends"


@pytest.fixture
def page(new_page):
    return new_page(viewport=PHONE, has_touch=True, is_mobile=True)


def press(page, name):
    page.get_by_role("button", name=name).tap()


def follow(page, name):
    page.get_by_role("link", name=name).tap()


def sign_in_with(page, password):
    page.get_by_label("E-mail address or username").fill("student@example.edu")
    page.get_by_label("Password").fill(password)
    press(page, "Sign in")


def test_a_newcomer_signs_up_forgets_the_password_and_gets_back_in(page, settings, mailoutbox):
    settings.MAIL_ENABLED = True
    page.goto("/")
    follow(page, "Start practising")
    page.get_by_label("Your name").fill("Student")
    page.get_by_label("E-mail address").fill("student@example.edu")
    page.get_by_label("Password").fill("short")
    press(page, "Create my account")
    expect(page.get_by_text("too short")).to_be_visible()
    page.get_by_label("Password").fill("soon forgotten")
    press(page, "Show")
    expect(page.get_by_label("Password")).to_have_attribute("type", "text")
    press(page, "Create my account")
    follow(page, "Account of Student")
    press(page, "Sign out")

    follow(page, "I have an account")
    sign_in_with(page, PASSWORD)
    expect(page.get_by_role("alert")).to_contain_text("do not match")
    check_page(page, "login-refused")
    follow(page, "Forgot your password?")
    page.get_by_label("E-mail address").fill("student@example.edu")
    press(page, "Send me a link")
    expect(page.get_by_role("heading", name="Check your mail")).to_be_visible()
    page.goto(re.search(r"http\S+", mailoutbox[0].body)[0])
    page.get_by_label("New password").fill(PASSWORD)
    press(page, "Set my password")
    page.get_by_role("main").get_by_role("link", name="Sign in").tap()
    sign_in_with(page, PASSWORD)
    expect(page.get_by_role("heading", name="Practice", exact=True)).to_be_visible()


def test_a_link_sets_a_password_and_once_spent_is_no_dead_end(page, student):
    link = issue_link(student, choose_password=True)
    page.goto(link)
    page.get_by_label("New password").fill(PASSWORD)
    press(page, "Continue")
    page.wait_for_url("/practice/")
    assert page.goto(link).status == 410
    follow(page, "Carry on as Student")
    page.wait_for_url("/practice/")


@pytest.mark.parametrize("fault", ["400", "403", "403_csrf", "404", "429", "500"])
def test_each_fault_offers_a_way_on_and_needs_no_request(fault):
    page = render_to_string(f"{fault}.html")
    assert re.search(r'<div class="empty">\s*<h1>.+Go to the start', page, re.DOTALL)
