from .models import Change, Enrolment


def record(
    member: Enrolment,
    kind: Change.Kind,
    summary: str,
    reason: str = "",
    student: Enrolment | None = None,
    assignment_id: int | None = None,
) -> Change:
    """Log what `member` did. Call it in the transaction that makes the change."""
    return Change.objects.create(
        course_id=member.course_id,
        actor_id=member.user_id,
        kind=kind,
        summary=summary,
        reason=reason,
        student=student,
        assignment_id=assignment_id,
    )
