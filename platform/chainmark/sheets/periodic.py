from chainmark.jobs import Job
from chainmark.sheets.tasks import OVERDUE, pick_up_unmarked

JOBS = [Job(pick_up_unmarked, every=OVERDUE)]
