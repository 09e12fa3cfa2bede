from datetime import timedelta

from chainmark.assignments.tasks import close_quizzes, draw_ahead
from chainmark.jobs import Job

JOBS = [
    Job(close_quizzes, every=timedelta(seconds=10)),
    Job(draw_ahead, every=timedelta(seconds=5)),
]
