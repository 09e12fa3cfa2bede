from datetime import timedelta

from chainmark.jobs import Job
from chainmark.operations.tasks import retry_failed_practice, tidy

JOBS = [Job(task, every=timedelta(hours=1)) for task in (tidy, retry_failed_practice)]
