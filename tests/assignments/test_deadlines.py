from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chainmark.assignments.deadlines import (
    Allowance,
    Grant,
    Schedule,
    add_days,
    deadline,
    readings,
)

NEW_YORK = ZoneInfo("America/New_York")
at = datetime.fromisoformat
HOMEWORK = Schedule(at("2027-03-08T05:00Z"), at("2027-03-13T04:59Z"), at("2027-03-14T04:59Z"))
QUIZ = Schedule(
    at("2027-03-08T15:00Z"), at("2027-03-08T15:40Z"), at("2027-03-08T15:40Z"), timedelta(minutes=30)
)
TICK = timedelta(microseconds=1)


def test_work_received_exactly_at_a_limit_is_within_it():
    mine = deadline(HOMEWORK, NEW_YORK, Allowance())
    assert not mine.extended
    assert mine.accepts(HOMEWORK.opens) and not mine.accepts(HOMEWORK.opens - TICK)
    assert not mine.is_late(HOMEWORK.due) and mine.is_late(HOMEWORK.due + TICK)
    assert mine.accepts(HOMEWORK.closes) and not mine.has_closed(HOMEWORK.closes)
    assert not mine.accepts(HOMEWORK.closes + TICK) and mine.has_closed(HOMEWORK.closes + TICK)


def test_extra_days_keep_the_time_on_the_wall_when_the_clocks_go_forward():
    mine = deadline(HOMEWORK, NEW_YORK, Allowance(extra_days=2))
    assert mine.due == at("2027-03-14T23:59-04:00")
    assert mine.due - HOMEWORK.due == timedelta(hours=47)


def test_the_latest_of_several_extensions_wins_and_carries_the_close_with_it():
    grants = [Grant(due=at("2027-03-20T00:00Z")), Grant(due=at("2027-03-18T00:00Z"))]
    mine = deadline(HOMEWORK, NEW_YORK, Allowance(extra_days=2), grants)
    assert mine.due == mine.closes == at("2027-03-20T00:00Z")
    assert mine.extended


def test_a_quiz_ends_at_its_time_limit_or_its_close_whichever_comes_first():
    def ends(started):
        return deadline(QUIZ, NEW_YORK, Allowance(), started_at=at(started)).ends

    assert ends("2027-03-08T15:02Z") == at("2027-03-08T15:32Z")
    assert ends("2027-03-08T15:30Z") == at("2027-03-08T15:40Z")


def test_extra_time_on_a_quiz_is_not_cut_short_by_the_class_close():
    mine = deadline(QUIZ, NEW_YORK, Allowance(50, 3), [Grant(extra_minutes=5)], QUIZ.opens)
    assert mine.time_limit == timedelta(minutes=50)
    assert mine.ends == at("2027-03-08T15:50Z")
    assert mine.closes == mine.due == at("2027-03-08T16:00Z")


def test_a_quiz_sat_while_the_clocks_go_back_lasts_its_real_minutes():
    night = Schedule(
        at("2027-11-07T00:00Z"), at("2027-11-08T00:00Z"), at("2027-11-08T00:00Z"), QUIZ.time_limit
    )
    mine = deadline(night, NEW_YORK, Allowance(), started_at=at("2027-11-07T05:45Z"))
    assert mine.ends == at("2027-11-07T01:15-05:00")


@pytest.mark.parametrize(
    ("wall_clock", "moments"),
    [
        ("2027-03-14T02:30", []),
        ("2027-03-14T03:30", ["2027-03-14T07:30Z"]),
        ("2027-11-07T01:30", ["2027-11-07T05:30Z", "2027-11-07T06:30Z"]),
    ],
)
def test_a_local_time_has_none_one_or_two_readings(wall_clock, moments):
    assert readings(at(wall_clock), NEW_YORK) == [at(moment) for moment in moments]


@pytest.mark.parametrize(
    ("start", "moved"),
    [
        ("2027-03-13T02:30-05:00", "2027-03-14T07:30Z"),
        ("2027-11-06T01:30-04:00", "2027-11-07T06:30Z"),
    ],
)
def test_moving_into_a_skipped_or_repeated_hour_favours_the_student(start, moved):
    assert add_days(at(start), 1, NEW_YORK) == at(moved)


moments = st.datetimes(at("2026-01-01"), at("2029-01-01"), timezones=st.just(UTC))
zones = st.sampled_from(["UTC", "Europe/London", "America/Santiago", "Australia/Lord_Howe"])
grants = st.builds(Grant, st.none() | moments, st.none() | moments, st.integers(0, 90))
allowances = st.builds(Allowance, st.integers(0, 200), st.integers(0, 14))


@st.composite
def schedules(draw):
    opens, due, closes = sorted(draw(st.tuples(moments, moments, moments)))
    if draw(st.booleans()):
        return Schedule(opens, closes, closes, timedelta(minutes=draw(st.integers(1, 240))))
    return Schedule(opens, due, closes)


@settings(derandomize=True, deadline=None)
@given(schedules(), zones, allowances, st.lists(grants, max_size=3), grants, st.none() | moments)
def test_nothing_granted_ever_takes_time_away(schedule, zone, allowance, some, more, started):
    zone = ZoneInfo(zone)
    plain = deadline(schedule, zone, Allowance(), [], started)
    before = deadline(schedule, zone, allowance, some, started)
    after = deadline(schedule, zone, allowance, [*some, more], started)
    for limit in ("due", "closes", "ends"):
        assert getattr(plain, limit) <= getattr(before, limit) <= getattr(after, limit)
    assert after.due <= after.closes and after.ends <= after.closes
    assert after == deadline(schedule, zone, allowance, [more, *some], started)
