"""Each job has a thread of its own. The bulk queue has one in all, so no LMS is called from it."""

from datetime import timedelta

from chainmark.jobs import Job
from chainmark.lti.tasks import call_platforms, find_changed_scores, forget_launches

JOBS = [
    Job(find_changed_scores, every=timedelta(seconds=10)),
    Job(call_platforms, every=timedelta(seconds=3)),
    Job(forget_launches, every=timedelta(minutes=10)),
]
