"""Parts of a running site break in mid-rush. The tests share two sites, and leave them mended."""

import asyncio
import os
import shutil
import signal
from dataclasses import replace
from urllib.parse import parse_qsl, urlencode

import psutil
import psycopg
import pytest
import redis
from celery import Celery

from tests.faults.rig import Rig, Rush, kill
from tests.support.load.crowd import Crowd, Sheet
from tests.support.load.staging import command, enrol_class, in_classroom, wire_to
from tests.support.programs import wait_until
from tests.support.servers import Postgres, Redis
from tests.support.site import Site, Visitor

FRAGILE = {"DJANGO_SETTINGS_MODULE": "tests.faults.broken_grader"}
POISON = "0.666666"


@pytest.fixture(scope="module")
def classroom(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("class"))
    return site.folder / "data", [visit for visits in enrol_class(site, 55) for visit in visits]


def copy_of(classroom, tmp_path_factory, **services):
    folder = tmp_path_factory.mktemp("site")
    shutil.copytree(classroom[0], folder / "data")
    return Site(folder, **FRAGILE, **services)


@pytest.fixture(scope="module")
def embedded(classroom, tmp_path_factory):
    with copy_of(classroom, tmp_path_factory) as site:
        rig = Rig(site, list(classroom[1]))
        rig.start_web()
        yield rig


@pytest.fixture(scope="module")
def queued(classroom, tmp_path_factory):
    with Postgres() as postgres, Redis() as broker:
        services = {"DATABASE_URL": postgres.url, "REDIS_URL": broker.url}
        with copy_of(classroom, tmp_path_factory, **services) as site:
            command(site, "move_to_postgresql")
            rig = Rig(site, list(classroom[1]), postgres, broker)
            rig.start_worker()
            rig.start_web()
            yield rig


@pytest.fixture(params=["embedded", "queued"])
def either(request):
    return request.getfixturevalue(request.param)


def health(rig):
    answer = Visitor(rig.site).open("/healthz")
    return answer.json() | {"http": answer.status_code}


def send(rig, visit, sheet, wait=False):
    async def once():
        crowd = Crowd(wire_to(rig.site))
        answer = await crowd.send(visit, sheet)
        answer = await crowd.marks(visit, answer) if wait else answer
        crowd.wire.close()
        return answer

    return asyncio.run(once())


def left_in_the_queue(rig):
    """A visit whose right sheet waits. After a Redis fault, the site marks its own for a while."""

    def try_one():
        [visit] = rig.take(1)
        return send(rig, visit, visit.sheets[-1]).status == 202 and visit

    return wait_until(try_one, "a sheet to be queued", pause=2)


def test_a_task_is_delivered_twice(queued):
    with Celery(broker=queued.redis.url, set_as_current=False) as echo:

        def again(visit):
            for _ in range(2):
                echo.send_task("chainmark.sheets.tasks.mark_sheets", [visit.variant], queue="live")

        Rush(queued).run(on_receipt=again).check_each_sheet_counted_once()


def wait_for_consumers(rig):
    with redis.Redis.from_url(rig.redis.url) as broker:
        listening = lambda: sum(c["cmd"] == "brpop" for c in broker.client_list()) == 4  # noqa: E731
        wait_until(listening, "the worker's two markers and two bulk processes")


def test_a_workers_processes_are_killed(queued):
    def fault():
        for victim in psutil.Process(queued.worker.pid).children():
            victim.kill()

    wait_for_consumers(queued)
    rush = Rush(queued).run(fault)
    rush.check_each_sheet_counted_once()
    assert not rush.refusals
    wait_for_consumers(queued)


def test_the_worker_is_killed_and_the_queue_is_lost_with_it(queued):
    latecomers = []

    def fault():
        kill(queued.worker)
        wait_until(lambda: (health(queued)["oldest_unmarked_seconds"] or 0) > 0.3, "a backlog")
        # The backlog may be only what the worker had taken, so one more goes into the queue.
        latecomers.append(left_in_the_queue(queued))
        with redis.Redis.from_url(queued.redis.url) as broker:
            assert broker.delete("live")
        queued.start_worker()

    rush = Rush(queued).run(fault)
    rush.check_each_sheet_counted_once()
    assert not rush.refusals
    wait_until(lambda: health(queued)["oldest_unmarked_seconds"] is None, "the last marks")
    [[latecomers_sheet]] = queued.stored(latecomers).values()
    assert latecomers_sheet["solved_at"]


def test_the_web_process_is_killed(either):
    def fault():
        kill(either.web)
        either.start_web()

    rush = Rush(either).run(fault)
    rush.check_each_sheet_counted_once()
    assert rush.refusals


def test_redis_stops_and_comes_back_empty(queued):
    rush = Rush(queued).run(queued.redis.stop)
    assert not rush.refusals
    # Marked at once by the web process, with no wait for the broker or for a sweep.
    assert rush.receipts[-1].status == 200
    assert health(queued).items() >= {"http": 200, "database": "ok", "broker": "down"}.items()

    queued.redis.start()
    wait_until(lambda: health(queued)["broker"] == "ok", "the broker")
    [visit] = queued.take(1)
    tries = (Sheet("mistaken", f"answer-z1={n}&answer-loss={n}") for n in range(50))
    wait_for_consumers(queued)
    with redis.Redis.from_url(queued.redis.url) as broker:
        pushed = lambda: "cmdstat_lpush" in broker.info("commandstats")  # noqa: E731
        wait_until(lambda: send(queued, visit, next(tries)) and pushed(), "the queue", pause=0.5)
        wait_until(lambda: broker.llen("live") == 0, "the worker")
    rush.check_each_sheet_counted_once()


def test_redis_stops_while_the_worker_holds_tasks(queued):
    wait_until(lambda: health(queued)["oldest_unmarked_seconds"] is None, "earlier marks")
    wait_for_consumers(queued)
    with psycopg.connect(queued.postgres.url) as database:
        database.execute("LOCK TABLE sheets_submission")  # which stalls each task that is taken
        with Celery(broker=queued.redis.url, set_as_current=False) as sender:
            for _ in range(2):
                sender.send_task("chainmark.sheets.tasks.mark_sheets", [0], queue="live")
        with redis.Redis.from_url(queued.redis.url) as broker:
            # The lock may have caught one marker at the end of an earlier task.
            wait_until(lambda: broker.llen("live") < 2, "the worker to take one")
        queued.redis.stop()
    queued.redis.start()
    wait_for_consumers(queued)


def test_redis_hangs(queued):
    try:
        rush = Rush(queued).run(lambda: os.kill(queued.redis.process.pid, signal.SIGSTOP))
    finally:
        os.kill(queued.redis.process.pid, signal.SIGCONT)
    rush.check_each_sheet_counted_once()
    assert not rush.refusals and rush.receipts[-1].status == 200


def test_postgresql_restarts(queued):
    rush = Rush(queued)

    def fault():
        queued.postgres.stop()
        assert health(queued).items() >= {"http": 503, "database": "down"}.items()
        wait_until(lambda: rush.refusals, "a student to be told")
        queued.postgres.start()

    rush.run(fault).check_each_sheet_counted_once()
    assert all(r.status == 503 and b"still here" in r.body for r in rush.refusals)


def test_a_sheet_breaks_the_grader(either):
    [visit] = either.take(1)
    right = visit.sheets[-1]
    *others, (last, _) = parse_qsl(right.form)
    poisoned = replace(right, form=urlencode([*others, (last, POISON)]))
    told = []
    rush = Rush(either).run(lambda: told.append(send(either, visit, poisoned, wait=True)))
    assert b"did not count as an attempt" in told[0].body
    assert b"Solved" in send(either, visit, right, wait=True).body
    rush.check_each_sheet_counted_once()
    failed, solved = either.stored([visit])[visit.variant]
    assert (failed["state"], solved["attempt"]) == ("failed", 1)
    assert health(either)["failed_submissions"] == 1

    staff = Visitor(either.site)
    staff.cookies["sessionid"] = in_classroom(either.site, "sign_in_instructor()")
    assert "could not be marked" in staff.open("/courses/1/").text
    assert POISON in staff.open("/courses/1/unmarked/").text
    (either.site.folder / "repaired").touch()
    staff.submit("/courses/1/unmarked/")
    wait_until(lambda: not health(either)["failed_submissions"], "the second marking")
    wait_until(lambda: health(either)["oldest_unmarked_seconds"] is None, "its marks")
    remarked, _ = either.stored([visit])[visit.variant]
    assert (remarked["state"], remarked["received_at"]) == ("marked", failed["received_at"])


ON_TIME = """
from chainmark.assignments.grades import grade_for
from chainmark.assignments.models import Work
work = Work.objects.get(handouts={})
grade = grade_for(work.assignment, work.student)
print(grade.points >= 1, grade.late)
"""


def test_work_marked_after_the_deadline_stays_on_time(queued):
    kill(queued.worker)
    visit = left_in_the_queue(queued)
    with psycopg.connect(queued.postgres.url, autocommit=True) as database:
        move = "UPDATE assignments_assignment SET due_at = {0}, closes_at = {0}"
        database.execute(move.format("now()"))
        queued.start_worker()
        wait_until(lambda: health(queued)["oldest_unmarked_seconds"] is None, "the marks")
        outcome = queued.shell(ON_TIME.format(visit.variant))
        database.execute(move.format("now() + interval '1 day'"))
    assert outcome == "True False"


# Last, since Playwright's event loop leaves no room for the crowd's.
@pytest.mark.parametrize("scripts", [True, False], ids=["with scripts", "without"])
def test_a_student_keeps_a_sheet_that_the_store_cannot_take(queued, browser, scripts):
    [visit] = queued.take(1)
    with browser.new_context(java_script_enabled=scripts) as context:
        context.add_cookies([{"name": "sessionid", "value": visit.session, "url": queued.site.url}])
        page = context.new_page()
        page.goto(f"{queued.site.url}/problems/{visit.variant}/")
        page.locator("input[data-numeric]").first.fill("0.1234")
        queued.postgres.stop()
        try:
            page.get_by_role("button", name="Check answers").click()
            page.get_by_text("What you typed is still here").first.wait_for()
        finally:
            queued.postgres.start()
        page.get_by_role("button", name="Check answers" if scripts else "Try again").click()
        page.locator(".result").wait_for()
        assert page.locator("input[data-numeric]").first.input_value() == "0.1234"
