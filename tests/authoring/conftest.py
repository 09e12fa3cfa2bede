import pytest

from tests.assignments.classroom import Classroom


@pytest.fixture
def room(db, monkeypatch):
    # Tasks are queued once their transaction commits, which in a test it never does.
    monkeypatch.setattr("django.db.transaction.on_commit", lambda act: act())
    return Classroom()
