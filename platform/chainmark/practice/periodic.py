from datetime import timedelta

from chainmark.jobs import Job
from chainmark.practice.tasks import restock

JOBS = [Job(restock, every=timedelta(seconds=5))]
