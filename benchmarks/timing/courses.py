"""An instructor's bulk work. Size is the number of students, from 200, or of papers, from 20."""

import csv
import re
from pathlib import Path

from django.urls import reverse
from openpyxl import Workbook

from benchmarks.timing.bench import CLASS_SIZE, Bench
from chainmark.assignments.models import Assignment
from chainmark.authoring.papers import draw_papers, order
from chainmark.courses.roster import find_layout, read_roster
from chainmark.courses.roster_import import import_roster
from chainmark.gradebook import regrades
from chainmark.gradebook.layouts import Plain
from chainmark.gradebook.models import Regrade
from tests.support.load.staging import command
from tests.support.programs import wait_until

PAPERS = 20
HEADER = ["Last name", "First name", "ID number", "Email address", "Groups"]


def roster_import(bench: Bench, scale: int) -> None:
    for suffix in (".csv", ".xlsx"):
        file, course = _roster(bench, scale, suffix), bench.empty_course()
        with bench.time(f"Python: {suffix}"):
            import_roster(course, read_roster(*find_layout(file.read_bytes())))

        file, course = _roster(bench, scale, suffix), bench.empty_course()
        with bench.time(f"command: {suffix}"):
            command(bench.site, "roster", str(file), "--course", str(course.pk))

        file, course = _roster(bench, scale, suffix), bench.empty_course()
        upload = {"file": (file.name, file.read_bytes())}
        with bench.time(f"page: preview {suffix}"):
            shown = bench.instructor.submit(
                reverse("courses:roster", args=[course.pk]), files=upload
            )
        with bench.time(f"page: confirm {suffix}"):
            bench.instructor.submit(shown.url, {"previewed": ""})
        with bench.time("page: download invitations"):
            links = bench.instructor.submit(
                reverse("courses:download_invitations", args=[course.pk])
            )
        assert len(links.text.splitlines()) == 1 + CLASS_SIZE * scale


def regrade(bench: Bench, scale: int) -> None:
    """Three problems a student, each with variants and sheets of their own."""
    homework = bench.after_one_homework(scale).assignments.get()
    preview_in_one_process(bench, homework)
    regrade_by_page(bench, homework)


def preview_in_one_process(bench: Bench, homework: Assignment) -> None:
    with bench.time("Python: preview"):
        preview = regrades.begin_preview(homework)
        for lane in preview.running_lanes:
            while regrades.step(preview.pk, lane):
                pass
    regrades.discard_preview(preview)


def regrade_by_page(bench: Bench, homework: Assignment) -> None:
    url = reverse("gradebook:start_regrade", args=[homework.course_id, homework.pk])
    running = Regrade.objects.filter(state__in=[Regrade.State.CHECKING, Regrade.State.APPLYING])
    with bench.time("page: preview"):
        page = bench.instructor.submit(url)
        wait_until(lambda: not running.exists(), "the preview", seconds=600)
    with bench.time("page: apply"):
        bench.instructor.submit(page.url, {"reason": "To time it"})
        wait_until(lambda: not running.exists(), "the regrade", seconds=600)
    assert not Regrade.objects.exclude(state=Regrade.State.DONE).exists()


def export(bench: Bench, scale: int) -> None:
    """After six weeks."""
    course, layout = bench.after_a_term(scale), Plain.id
    chosen = {f"include-{assignment.pk}": "on" for assignment in course.assignments.all()}
    with bench.time("page: gradebook"):
        file = bench.instructor.submit(
            reverse("gradebook:export", args=[course.pk, layout]), chosen
        )
    assert len(file.text.splitlines()) > CLASS_SIZE * scale
    with bench.time("command: one student"):
        command(bench.site, "export_student", f"sample:{course.pk}:{bench.rng.randint(1, 200)}")


def printing(bench: Bench, scale: int) -> None:
    """Three problems a paper. A document is fetched a paper at a time, as the browser does."""
    homework = bench.course_with_homework().assignments.get()
    with bench.time("Python: draw"):
        draw_papers(order(homework, PAPERS * scale))

    homework = bench.course_with_homework().assignments.get()
    url = reverse("authoring:papers", args=[homework.course_id, homework.pk])
    with bench.time("page: draw"):
        bench.instructor.submit(url, {"count": PAPERS * scale})
        wait_until(homework.paper_sets.filter(drawing_at=None).exists, "the papers", seconds=600)
    for part in ("papers", "keys", "solutions"):
        more = [
            reverse(
                "authoring:document", args=[homework.course_id, homework.paper_sets.get().pk, part]
            )
        ]
        with bench.time(f"page: {part}"):
            while more:
                page = bench.instructor.open(more[0], headers={"HX-Request": "true"})
                more = re.findall(r'hx-get="(.+?)"', page.text)


def _roster(bench: Bench, scale: int, suffix: str) -> Path:
    def word() -> str:
        return "".join(bench.rng.choices("aeiouéølmnrst", k=bench.rng.randint(4, 10))).title()

    ids = bench.rng.sample(range(10**6, 10**7), CLASS_SIZE * scale)
    rows = [HEADER] + [
        [word(), word(), str(n), f"s{n}@example.invalid", f"Lab {n % (4 * scale)}"] for n in ids
    ]
    file = bench.site.folder / f"roster{suffix}"
    if suffix == ".csv":
        with file.open("w", encoding="utf-8", newline="") as text:
            csv.writer(text).writerows(rows)
    else:
        book = Workbook(write_only=True)
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        book.save(file)
    return file
