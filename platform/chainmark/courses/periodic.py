from datetime import timedelta

from chainmark.jobs import Job

from .tasks import discard_old_uploads, send_invitations

JOBS = [
    Job(send_invitations, every=timedelta(minutes=1)),
    Job(discard_old_uploads, every=timedelta(hours=1)),
]
