import pytest
import time_machine

from tests.assignments.classroom import MONDAY, Classroom


@pytest.fixture
def clock():
    with time_machine.travel(MONDAY, tick=False) as traveller:
        yield traveller


@pytest.fixture
def room(db, clock, monkeypatch):
    # Sheets are marked once their transaction commits, which in a test it never does.
    monkeypatch.setattr("django.db.transaction.on_commit", lambda act: act())
    return Classroom()
