from datetime import timedelta

from chainmark.jobs import Job
from chainmark.operations.tasks import tidy

JOBS = [Job(tidy, every=timedelta(hours=1))]
