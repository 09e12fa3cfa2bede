from chainmark.jobs import Job

from .tasks import STALLED_AFTER, resume_regrades

JOBS = [Job(resume_regrades, every=STALLED_AFTER)]
