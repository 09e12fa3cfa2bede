import threading

import pytest

from chainmark.authoring import previews
from tests.assignments.classroom import Classroom


@pytest.fixture
def room(db, monkeypatch):
    # Tasks are queued once their transaction commits, which in a test it never does.
    monkeypatch.setattr("django.db.transaction.on_commit", lambda act: act())
    return Classroom()


@pytest.fixture
def slow_check(monkeypatch, settings):
    """Holds each new check of a template until the function that it gives is called."""
    released, make = threading.Event(), previews.make_preview
    settings.BULK_IN_BACKGROUND = True
    monkeypatch.setattr(previews, "PATIENCE", 0)
    monkeypatch.setattr(previews, "_previews", {})
    monkeypatch.setattr(previews, "make_preview", lambda *text: released.wait(60) and make(*text))
    yield released.set
    released.set()
