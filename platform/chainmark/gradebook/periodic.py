from chainmark.gradebook.tasks import STALLED_AFTER, resume_regrades
from chainmark.jobs import Job

JOBS = [Job(resume_regrades, every=STALLED_AFTER)]
