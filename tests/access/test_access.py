"""Tries every address of the site as everyone in the cast. The tables say who may get in."""

import re
from dataclasses import replace
from types import SimpleNamespace

import pytest
from django.conf import settings
from django.core.cache import cache
from django.db import connection, transaction
from django.urls import URLResolver, get_resolver, reverse

from tests.access import cast as who
from tests.access.table import every_row, prepared_cast

pytestmark = pytest.mark.django_db

ROWS = every_row()
WRITE = re.compile(r'\s*(INSERT INTO|UPDATE|DELETE FROM) "(?!django_session)')


@pytest.fixture(scope="module")
def cast(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), transaction.atomic():
        yield prepared_cast()
        transaction.set_rollback(True)


@pytest.fixture(autouse=True)
def bare_refusals(monkeypatch, settings):
    """Drawing thousands of 403 and 404 pages, and seeking static files, would double the time."""
    blank = SimpleNamespace(render=lambda *_, **__: "")
    loader = SimpleNamespace(get_template=lambda _: blank)
    monkeypatch.setattr("django.views.defaults.loader", loader)
    settings.MIDDLEWARE = [name for name in settings.MIDDLEWARE if "whitenoise" not in name]


def visit(client, cast, role, method, url, data):
    """The status, with 401 for a redirect to sign in, and whether anything was written."""
    who.act_as(client, cast, role)
    cache.clear()
    writes = []

    def watch(execute, sql, *rest):
        writes.extend(WRITE.findall(sql))
        return execute(sql, *rest)

    with transaction.atomic(), connection.execute_wrapper(watch):
        response = client.post(url, data) if method == "POST" else client.get(url)
        if response.streaming:
            b"".join(response.streaming_content)
        transaction.set_rollback(True)
    to_sign_in = response.get("Location", "").startswith(f"{reverse(settings.LOGIN_URL)}?next=")
    return 401 if to_sign_in else response.status_code, bool(writes)


def faults(client, cast, row):
    url, data = row.url(cast), row.posted(cast)
    for role in sorted(who.ANYONE):
        got = {method: visit(client, cast, role, method, url, data) for method in ("GET", "POST")}
        posters = row.allowed if row.may_post is None else row.may_post
        let_in = {method: status < 400 or status in row.also for method, (status, _) in got.items()}
        if role in row.allowed and not any(let_in.values()):
            yield f"{role} is kept out: {got}"
        for method, allowed in (("GET", row.allowed), ("POST", posters)):
            status, wrote = got[method]
            if role in allowed and not let_in[method] and status in (401, 403, 404):
                yield f"{role} is refused {method} with {status}"
            if role not in allowed and (wrote or status not in (401, 403, 404, 405)):
                yield f"{role} got {status} for {method}" + " and changed something" * wrote


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.name)
def test_only_the_allowed_get_in(client, cast, row):
    assert list(faults(client, cast, row)) == []


def test_a_wrong_row_is_noticed(client, cast):
    [people] = [row for row in ROWS if row.name == "courses:people"]
    wrong = replace(people, allowed=people.allowed - {who.ASSISTANT} | {who.STUDENT})
    assert {fault.split()[0] for fault in faults(client, cast, wrong)} == {"assistant", "student"}


def routes(resolver=None, namespace="", prefix=""):
    """Each address as (name, pattern). One without a name can be in no table, and so fails."""
    for entry in (resolver or get_resolver()).url_patterns:
        pattern = f"{prefix}{entry.pattern}"
        if isinstance(entry, URLResolver):
            inner = f"{namespace}{entry.namespace}:" if entry.namespace else namespace
            yield from routes(entry, inner, pattern)
        else:
            yield namespace + (entry.name or f"<unnamed {pattern}>"), pattern


def test_every_address_is_in_a_table():
    assert {name for name, _ in routes()} - {row.name for row in ROWS} == set()


NESTED = {name for name, route in routes() if re.match(r"courses/<int:course_id>/.*<int:", route)}


@pytest.mark.parametrize("row", [row for row in ROWS if row.name in NESTED], ids=lambda r: r.name)
def test_ones_own_course_does_not_reach_anothers_objects(client, cast, row):
    url = reverse(row.name, args=[cast.other_course.pk, *row.args(cast)[1:]])
    data = row.posted(cast)
    for role in (who.OUTSIDE_INSTRUCTOR, who.OUTSIDE_STUDENT):
        for method in ("GET", "POST"):
            status, wrote = visit(client, cast, role, method, url, data)
            assert (status in (403, 404, 405, 410), wrote) == (True, False), (role, method, status)
