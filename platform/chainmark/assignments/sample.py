from django.db import transaction

from chainmark.accounts.cast import Cast
from chainmark.assignments.plan import DEFAULT_WEEKS, lay_plan
from chainmark.assignments.publishing import Pick, create_assignment, publish
from chainmark.courses.models import Course

ORDER = 20


@transaction.atomic
def add_sample(cast: Cast) -> None:
    """The ready-made plan, and a quiz to try during its last two weeks."""
    course = Course.objects.filter(is_simulated=True, assignments=None).first()
    if not cast.first_time or not course:
        return
    *_, this_week, next_week = lay_plan(course, course.starts_on, DEFAULT_WEEKS, publish=True)
    picks = [Pick("sigmoid-overshoot", points=5), Pick("relu-gate", points=5)]
    times = this_week.opens_at, next_week.due_at
    publish(create_assignment(course, "Quiz: δ by hand", picks, *times, kind="quiz", time_limit=20))
