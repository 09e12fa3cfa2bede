import pytest

from tests.assignments.classroom import DAY
from tests.assignments.conftest import clock, room  # noqa: F401
from tests.gradebook.pages import adjust


@pytest.fixture
def term(room, clock):  # noqa: F811
    """Three closed weeks and an open one, of six points each.

    Ada has 6, 3 and an excusal. Bob has 2, and is missing the next two.
    """
    weeks = [room.homework(title=f"Week {number}") for number in (1, 2, 3)]
    for student, week, right in [(room.ada, 0, 6), (room.ada, 1, 3), (room.bob, 0, 2)]:
        room.send(student, room.variants(weeks[week], student)[0], right)
    clock.shift(5 * DAY)
    adjust(room, weeks[2], room.ada, grade="excused")
    return [*weeks, room.homework(title="Week 4")]
