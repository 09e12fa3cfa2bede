from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from chainmark.assignments.models import Assignment, Work
from chainmark.courses.models import Course, Enrolment

MAX_DROPS = 50


class Category(models.Model):
    """A weighted part of the course total."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="categories")
    name = models.CharField(max_length=60)
    weight = models.FloatField()  # percent
    drop_lowest = models.PositiveSmallIntegerField(default=0)
    # The kinds of assignment that count here until they are placed. The first takes any others.
    takes = models.JSONField(default=list, blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class Placement(models.Model):
    """The category in which an assignment counts."""

    assignment = models.OneToOneField(
        Assignment, models.CASCADE, primary_key=True, related_name="placement"
    )
    category = models.ForeignKey(Category, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"{self.assignment} in {self.category}"


class Regrade(models.Model):
    """Two passes over an assignment's work: one to preview, and one to apply."""

    class State(models.TextChoices):
        CHECKING = "checking"
        READY = "ready"
        APPLYING = "applying"
        DONE = "done"

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="regrades")
    state = models.CharField(max_length=10, choices=State, default=State.CHECKING)
    applied_by = models.ForeignKey(Enrolment, models.SET_NULL, null=True, related_name="+")
    reason = models.CharField(max_length=500, blank=True)
    may_lower = models.BooleanField(default=False)
    # A pass deals the works among its lanes, by the remainder of their ids. A lane's entry is the
    # id of the last work that it has finished, or None once it has ended.
    lanes = models.JSONField(default=list)
    advanced_at = models.DateTimeField(default=timezone.now)
    # Of the code that made the preview. After an upgrade its staged marks are not used.
    edition = models.CharField(max_length=16, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["assignment"], condition=~Q(state="done"), name="one_regrade_at_a_time"
            )
        ]

    def __str__(self) -> str:
        return f"Regrade of {self.assignment}"

    def get_absolute_url(self) -> str:
        return reverse("gradebook:regrade", args=[self.assignment.course_id, self.pk])

    @property
    def is_running(self) -> bool:
        return self.state in (self.State.CHECKING, self.State.APPLYING)

    @property
    def running_lanes(self) -> list[int]:
        return [lane for lane, reached in enumerate(self.lanes) if reached is not None]

    @property
    def is_applying(self) -> bool:
        return self.state == self.State.APPLYING


class StagedMarks(models.Model):
    """What a preview found to differ in one student's work, kept until it is applied."""

    regrade = models.ForeignKey(Regrade, models.CASCADE, related_name="staged")
    work = models.ForeignKey(Work, models.CASCADE, related_name="+")
    marks = models.JSONField()  # a list of `FreshMarks`; empty if the work could not be marked

    def __str__(self) -> str:
        return f"Fresh marks for {self.work}"


class Outcome(models.Model):
    """A student whose points a regrade changes, or whose work it could not mark."""

    regrade = models.ForeignKey(Regrade, models.CASCADE, related_name="outcomes")
    student = models.ForeignKey(Enrolment, models.CASCADE, related_name="+")
    before = models.FloatField(default=0)
    after = models.FloatField(default=0)
    overridden = models.BooleanField(default=False)  # so the grade itself stays
    failed = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"{self.student}: {self.before} to {self.after}"

    @property
    def falls(self) -> bool:
        return self.after < self.before
