"""Plain SQL gives what the ORM gives, on either database."""

from datetime import timedelta

import pytest
from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import DatabaseError, connection, transaction
from django.utils import timezone

from chainmark.accounts.models import User
from chainmark.assignments import handout_queries
from chainmark.assignments.lifecycle import Pick
from chainmark.assignments.models import Assignment, Handout, Item, Work
from chainmark.courses.models import Course, Enrolment
from chainmark.sheets.models import Snapshot, Submission, Variant
from chainmark.sql import fetch, insert_row, rows_where, update_row
from tests.assignments.classroom import NEURON, Classroom


def columns(row):
    values = [getattr(row, field.attname) for field in row._meta.concrete_fields]
    return [(value, type(value)) for value in values]


@pytest.fixture
def room(db):
    room = Classroom()
    room.sat = room.quiz(Pick(NEURON), Pick("two-layer"))
    room.send(room.ada, room.start(room.sat, room.ada)[0], 3, "draft")
    return room


def test_every_column_reads_as_it_does_through_the_orm(room):
    for model in (
        User,
        Session,
        Course,
        Enrolment,
        Assignment,
        Item,
        Work,
        Handout,
        Variant,
        Snapshot,
    ):
        stored = model.objects.order_by("pk").first()
        pk = getattr(stored.pk, "hex", stored.pk)
        [found] = rows_where(model, **{model._meta.pk.name: pk})
        assert columns(found) == columns(stored)
        assert not found._state.adding


@pytest.mark.parametrize("pk", [0, 2**31, 2**63 - 1, 2**63, 10**30, -(10**30)])
def test_an_id_of_any_size_finds_nothing_and_breaks_nothing(room, pk):
    assert rows_where(Variant, id=pk) == rows_where(Assignment, id=1, course=pk) == []


def test_joined_rows_come_whole_and_in_the_order_set(room, django_assert_num_queries):
    Item.objects.filter(scenario=NEURON).update(position=9)
    stored = list(Handout.objects.order_by("item__position"))
    work = stored[0].work
    assert handout_queries.places_of(work) == stored
    assert handout_queries.handouts_of(room.sat.pk, room.ada.pk) == stored
    assert handout_queries.items_of(room.sat) == [handout.item for handout in stored]
    variant, course = stored[0].variant, Course.objects.get()
    with django_assert_num_queries(1):
        found = handout_queries.handout_of(variant).work
        assert (columns(found), found.student) == (columns(work), room.ada)
        assert columns(found.assignment.course) == columns(course)


def test_a_row_is_written_only_while_it_is_as_expected(room):
    variant = Variant.objects.filter(opened_at=None).first()
    variant.opened_at, variant.hints = timezone.now(), {"z1": 2}
    assert not update_row(variant, ["opened_at", "hints"], attempts=1)
    assert update_row(variant, ["opened_at", "hints"], opened_at=None, attempts=0)
    assert not update_row(variant, ["opened_at"], opened_at=None)
    assert columns(Variant.objects.get(pk=variant.pk)) == columns(variant)


def test_a_row_is_inserted_only_where_its_place_is_free(room):
    variant = Variant.objects.first()
    sheet, twin = (
        Submission(variant=variant, received_at=timezone.now(), digest="d", answers={"z1": text})
        for text in ("½", "2")
    )
    assert insert_row(sheet) and not insert_row(twin)
    stored = Submission.objects.get()
    assert [value for value, _ in columns(stored)] == [value for value, _ in columns(sheet)]
    assert twin.pk is None


def test_a_prepared_statement_outlives_a_rollback_and_fails_as_any_other(room):
    sql = "SELECT id FROM courses_enrolment WHERE user_id = %s AND course_id = %s"
    for enrolment in (room.ada, room.bob):
        with transaction.atomic():
            assert fetch(sql, enrolment.user_id, enrolment.course_id) == [(enrolment.pk,)]
            transaction.set_rollback(True)
    with pytest.raises(DatabaseError), transaction.atomic():
        fetch("SELECT id FROM no_such_table WHERE id = %s", 1)


def test_half_a_surrogate_pair_is_read_where_it_can_be_stored(room):
    if connection.vendor != "sqlite":
        pytest.skip("Only SQLite stores one.")
    Variant.objects.update(draft={"z1": "\ud83d"})
    assert rows_where(Variant, student=room.ada.user_id)[0].draft == {"z1": "\ud83d"}


@pytest.mark.parametrize("fault", ["expired", "unknown", "inactive"])
def test_a_session_that_is_no_longer_good_signs_nobody_in(client, student, fault):
    client.force_login(student)
    assert client.get("/accounts/").status_code == 200
    if fault == "expired":
        Session.objects.update(expire_date=timezone.now() - timedelta(seconds=1))
    elif fault == "unknown":
        client.cookies[settings.SESSION_COOKIE_NAME] = "a" * 32
    else:
        User.objects.update(is_active=False)
    assert client.get("/accounts/").status_code == 302
