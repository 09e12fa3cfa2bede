from datetime import timedelta

from chainmark.insights.tasks import fold_marks, sweep_marks
from chainmark.jobs import Job

JOBS = [Job(fold_marks, every=timedelta(seconds=10)), Job(sweep_marks, every=timedelta(minutes=5))]
