from datetime import timedelta

from chainmark.jobs import Job
from chainmark.practice.tasks import restock

# Its first rounds are costly, and would slow a start.
JOBS = [Job(restock, every=timedelta(seconds=5), first_after=timedelta(seconds=10))]
