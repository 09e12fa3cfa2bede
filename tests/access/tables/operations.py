from tests.access import cast as who
from tests.access.table import Row, in_course


def stranger(cast):
    return [f"account-{cast.users[who.STRANGER].pk}"]


ROWS = [
    Row("operations:find", {who.ADMINISTRATOR}),
    Row("operations:export", {who.ADMINISTRATOR}, stranger),
    Row("operations:erase", {who.ADMINISTRATOR}, stranger, data={"sure": "on"}),
    Row("operations:unmarked", who.STAFF, in_course()),
]
