import itertools
import random
import secrets

import pytest
from django.conf import settings
from django.core.cache import cache
from django.db import connections
from django.test import Client

from chainmark.accounts.models import User
from tests.support.programs import require


def pytest_collection_modifyitems(items):
    """On PostgreSQL, a test that never opens Django's test database would only repeat itself."""

    def uses_database(test):
        fixtures = {"db", "transactional_db", "live_server", "django_db_setup"}
        return test.get_closest_marker("django_db") or fixtures & set(test.fixturenames)

    if "postgresql" in settings.DATABASES["default"]["ENGINE"]:
        items[:] = filter(uses_database, items)


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    """Each test process has a database of its own: a file, or a whole PostgreSQL server."""
    database = settings.DATABASES["default"]
    if "postgresql" not in database["ENGINE"]:
        yield
        return
    from tests.support.servers import Postgres

    with Postgres() as server:
        database["PORT"] = server.port
        yield


@pytest.fixture(autouse=True)
def forget_rate_limits():
    cache.clear()


@pytest.fixture(autouse=True)
def same_draws_every_run(request, monkeypatch):
    """Variants and CSRF tokens are secret draws, and a rare one would fail a test by chance."""
    draws = random.Random(request.node.nodeid)
    monkeypatch.setattr(secrets, "randbits", draws.getrandbits)
    monkeypatch.setattr(secrets, "choice", draws.choice)


@pytest.fixture
def redis_server():
    from tests.support.servers import Redis

    with Redis() as server:
        yield server


@pytest.fixture
def postgres_server():
    from tests.support.servers import Postgres

    with Postgres() as server:
        yield server


@pytest.fixture
def make_user(db):
    numbers = itertools.count(1)

    def make(name="Student", **fields):
        fields.setdefault("email", f"person{next(numbers)}@example.edu")
        return User.objects.create_user(name=name, **fields)

    return make


@pytest.fixture
def student(make_user):
    return make_user("Student")


@pytest.fixture
def instructor(make_user):
    return make_user("Instructor", is_instructor=True)


@pytest.fixture(scope="module")
def browser():
    """By module, since Playwright's event loop must not be left running under other tests."""
    from playwright.sync_api import expect, sync_playwright

    from tests.support.pages import CHROMIUM_SWITCHES

    program = require("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    expect.set_options(timeout=30_000)  # as for actions, so that a busy machine fails nothing
    connections.close_all()
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=CHROMIUM_SWITCHES)
        connections.close_all()


@pytest.fixture
def new_page(browser, live_server, transactional_db):
    """Opens pages that share no cookies. Anything in their consoles fails the test."""
    from tests.support.pages import DESKTOP, watch

    pages = []

    def open_page(**options):
        defaults = {"base_url": live_server.url, "viewport": DESKTOP, "reduced_motion": "reduce"}
        context = browser.new_context(**defaults | options)
        context.scripts = options.get("java_script_enabled", True)
        pages.append(context.new_page())
        watch(pages[-1])
        return pages[-1]

    yield open_page
    for page in pages:
        page.context.close()
    assert not [complaint for page in pages for complaint in page.complaints]


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def sign_in(live_server):
    def give_session(page, user):
        client = Client()
        client.force_login(user)
        name = settings.SESSION_COOKIE_NAME
        cookie = {"name": name, "value": client.cookies[name].value, "url": live_server.url}
        page.context.add_cookies([cookie])

    return give_session
