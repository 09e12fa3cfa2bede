"""Launches that must not sign anyone in, and the keys and cookies by which that is judged."""

import time
from datetime import timedelta

import jwt
import pytest

from chainmark.lti import keys
from chainmark.lti.models import Launch, Platform
from tests.lti.loopback import Reply
from tests.lti.stand_ins import CLAIM, MEMBERSHIP, Canvas, browser


def assert_refused(response, words, status=400):
    assert (response.status_code, words in response.text) == (status, True), response.text[-900:]
    assert "_auth_user_id" not in response.client.session


def test_a_faulty_launch_is_refused_with_its_cause(canvas, start):
    now, elsewhere = int(time.time()), start()
    for change, words in [
        ({"exp": now - 120}, "has expired"),
        ({"exp": None}, "has expired"),
        ({"iat": now + 600}, "dated in the future"),
        ({"iss": "another"}, "Its issuer is not"),
        ({"aud": "another"}, "Its client ID is not"),
        ({"aud": [canvas.client_id, "another"]}, "Its client ID is not"),
        ({"aud": [canvas.client_id, "another"], "azp": "another"}, "Its client ID is not"),
        ({f"{CLAIM}target_link_uri": elsewhere.url}, "Its target address is not"),
        ({f"{CLAIM}deployment_id": "9"}, "add the deployment ID “9”"),
        ({"nonce": "another"}, "does not answer the request"),
        ({"nonce": None}, "does not answer the request"),
        ({"sub": None}, "incomplete"),
        ({"sub": "x" * 256}, "does not say who you are"),
        ({f"{CLAIM}version": "1.1"}, "incomplete"),
        ({f"{CLAIM}resource_link": "text"}, "incomplete"),
        ({f"{CLAIM}message_type": "Other"}, "incomplete"),
        ({f"{CLAIM}context": None}, "does not come from a course"),
    ]:
        assert_refused(canvas.launch(change=change), words)
    assert_refused(canvas.launch("mo", [f"{MEMBERSHIP}#Mentor"]), "has no place here", 403)
    assert not elsewhere.calls


def test_clocks_may_differ_a_little_and_audiences_be_several(canvas):
    change = {"iat": int(time.time()) + 30, "aud": ["other", "10001"], "azp": "10001"}
    assert canvas.launch(change=change).status_code == 200


def test_a_wrong_signature_is_refused(canvas):
    assert_refused(canvas.launch(key="someone else's"), "does not bear")
    for key, algorithm in ((None, "none"), ("a shared secret that is long enough", "HS256")):
        client = browser()
        form = canvas.answer(client)
        claims = jwt.decode(form["id_token"], options={"verify_signature": False})
        form["id_token"] = jwt.encode(claims, key, algorithm, {"kid": canvas.key_name})
        assert_refused(client.post("/lti/launch/", form), "does not bear")


def test_a_replay_is_refused_even_with_the_cookie_that_it_came_with(canvas):
    client, second = browser(), browser()
    form = canvas.answer(client)
    second.cookies.load({name: cookie.value for name, cookie in client.cookies.items()})
    assert client.post("/lti/launch/", form, follow=True).status_code == 200
    assert_refused(second.post("/lti/launch/", form, follow=True), "used already")


def test_a_launch_belongs_to_the_browser_and_the_minutes_that_began_it(canvas, clock):
    client, other = browser(), browser()
    form = canvas.answer(client, change={"exp": int(time.time()) + 3600})
    assert_refused(other.post("/lti/launch/", form), "another browser")
    own_state = canvas.begin(other)["state"]
    assert_refused(other.post("/lti/launch/", form | {"state": own_state}), "does not answer")
    clock.shift(timedelta(minutes=11))
    assert_refused(client.post("/lti/launch/", form), "took too long")


def test_two_tabs_can_launch_at_once(canvas):
    client = browser()
    for form in [canvas.answer(client), canvas.answer(client)]:
        assert client.post("/lti/launch/", form, follow=True).status_code == 200


@pytest.mark.parametrize("token", ["", "a.b.c", "e30.W10.", "é" * 10])
def test_what_is_not_a_token_is_refused(db, token):
    assert_refused(browser().post("/lti/launch/", {"id_token": token}), "cannot be read")


def test_the_lms_own_error_is_shown_as_text(db):
    response = browser().post("/lti/launch/", {"error": "x", "error_description": "<b>Log in"})
    assert_refused(response, "&lt;b&gt;Log in")


def test_sites_that_share_an_issuer_are_told_apart(canvas, start):
    other = start(Canvas, "20002")
    other.key_name, other.published = "theirs", ["theirs"]
    assert_refused(other.launch(), "not set up yet", 403)
    assert_refused(other.launch(change={"aud": canvas.client_id}), "Its client ID is not")
    unsure = browser().get("/lti/login/", {"iss": canvas.platform.issuer, "login_hint": "x"})
    assert_refused(unsure, "not registered here")


def test_a_platform_that_is_switched_off_launches_nobody(canvas):
    client = browser()
    form = canvas.answer(client)
    Platform.objects.update(is_active=False)
    assert client.post("/lti/launch/", form).status_code == 400


def test_keys_are_kept_and_fetched_once_more_for_an_unknown_id(canvas, clock):
    canvas.launch()
    assert len(canvas.calls("/keys")) == 1
    clock.shift(timedelta(minutes=1))
    canvas.key_name, canvas.published = "february", ["january", "february"]
    assert canvas.launch().status_code == 200
    assert len(canvas.calls("/keys")) == 2
    clock.shift(timedelta(minutes=1))
    canvas.key_name = "unpublished"
    for _ in range(3):
        assert_refused(canvas.launch(key="january"), "does not bear")
    assert len(canvas.calls("/keys")) == 3


def test_a_key_that_the_lms_withdraws_stops_working(canvas, clock, sync):
    canvas.published = ["february"]
    clock.shift(timedelta(minutes=61))
    sync()
    assert_refused(canvas.launch(), "does not bear")


def test_launches_go_on_while_the_key_server_is_down(canvas, clock, sync, monkeypatch):
    canvas.central.answer = lambda call: Reply(status=503)
    clock.shift(timedelta(minutes=61))
    sync()
    assert canvas.launch().status_code == 200
    monkeypatch.setattr(keys, "LAUNCH_TIMEOUT", 0.05)
    canvas.central.answer = lambda call: canvas.central.closing.wait(5) and None
    canvas.key_name = "february"
    assert_refused(canvas.launch(), "did not answer within", 503)


def test_the_state_cookie_is_partitioned(canvas):
    response = browser().get("/lti/login/", {"iss": canvas.platform.issuer, "login_hint": "x"})
    [cookie] = response.cookies.values()
    attributes = set(cookie.OutputString().split("; "))
    assert {"Partitioned", "SameSite=None", "Secure", "HttpOnly"} <= attributes


def test_without_cookies_the_lms_is_not_asked_and_a_window_is_offered(canvas):
    login = browser().get("/lti/login/", {"iss": canvas.platform.issuer, "login_hint": "x"})
    in_frame = browser("iframe").get(login["Location"])
    assert 'target="_blank"' in in_frame.text
    assert (
        f"frame-ancestors {' '.join(canvas.platform.origins)}"
        in in_frame["Content-Security-Policy"]
    )
    assert_refused(browser().get(login["Location"]), "blocking cookies")


def test_a_ticket_signs_in_once_and_only_from_our_own_page(canvas, clock):
    ticket = {"ticket": canvas.launch(client=browser("iframe")).context["visit"].ticket}
    foreign = browser().post("/lti/open/", ticket, headers={"Origin": canvas.site.url})
    assert_refused(foreign, "did not come from")
    window = browser()
    for _ in range(2):
        assert window.post("/lti/open/", ticket, follow=True).status_code == 200
    assert_refused(browser().post("/lti/open/", ticket, follow=True), "used already")
    assert_refused(browser().get(f"/lti/arrive/{Launch.objects.last().pk}/"), "has expired")
    clock.shift(timedelta(minutes=61))
    assert_refused(browser().post("/lti/open/", ticket), "has expired")
