import pytest

from tests.assignments.conftest import clock  # noqa: F401
from tests.insights.lab import Lab


@pytest.fixture
def lab(db, clock, monkeypatch):  # noqa: F811
    # Sheets are marked once their transaction commits, which in a test it never does.
    monkeypatch.setattr("django.db.transaction.on_commit", lambda act: act())
    return Lab(clock)
