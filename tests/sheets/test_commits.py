import pytest
from django.db import connection

from chainmark.accounts.models import User
from chainmark.sheets.commits import repeatable_atomic

FULL = 2


@pytest.mark.parametrize("fails", [False, True])
def test_it_is_atomic_and_later_commits_wait_for_the_disk_again(transactional_db, fails):
    try:
        with repeatable_atomic():
            User.objects.create_user(name="Student")
            if fails:
                raise LookupError
    except LookupError:
        pass
    assert User.objects.exists() is not fails
    if connection.vendor == "sqlite":
        assert connection.cursor().execute("PRAGMA synchronous").fetchone() == (FULL,)
