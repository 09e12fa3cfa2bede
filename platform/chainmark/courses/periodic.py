from datetime import timedelta

from chainmark.courses.tasks import discard_old_uploads, send_invitations
from chainmark.jobs import Job

JOBS = [
    Job(send_invitations, every=timedelta(minutes=1)),
    Job(discard_old_uploads, every=timedelta(hours=1)),
]
