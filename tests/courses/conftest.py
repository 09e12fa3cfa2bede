import pytest
from django.test import Client

from tests.access.cast import make_cast


@pytest.fixture
def cast(db):
    return make_cast()


@pytest.fixture
def as_(cast):
    """A client signed in as a role of the cast, or as any user."""

    def client_of(who):
        client = Client()
        client.force_login(cast.users.get(who, who))
        return client

    return client_of
