from chainmark.authoring.tasks import STALLED, check_saved_templates, pick_up_stalled_sets
from chainmark.jobs import Job

JOBS = [Job(pick_up_stalled_sets, every=STALLED), Job(check_saved_templates, every=STALLED)]
