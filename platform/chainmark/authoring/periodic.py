from chainmark.authoring.tasks import STALLED, pick_up_stalled_sets
from chainmark.jobs import Job

JOBS = [Job(pick_up_stalled_sets, every=STALLED)]
