"""The floor: the least that any Django site does to take a form from someone who is signed in.

It is a view with a session, a CSRF check, one insert and one update. With a broker it also queues
one task, which updates the row again. This module is a URLconf that the product never includes.
"""

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.db import connection, models
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_POST

from chainmark.celery import app

URL = "/floor/"


class Note(models.Model):
    author = models.CharField(max_length=20)
    text = models.TextField()
    stage = models.IntegerField(default=0)

    class Meta:
        app_label = "floor"

    def __str__(self) -> str:
        return self.text


NOTES = Note._default_manager


def create_table() -> None:
    with connection.schema_editor() as schema:
        schema.create_model(Note)


@app.task(name="floor.finish")
def finish(note_id: int) -> None:
    NOTES.filter(pk=note_id).update(stage=2)


@require_POST
def floor(request: HttpRequest) -> HttpResponse:
    note = NOTES.create(author=request.session[SESSION_KEY], text=request.POST.get("text", ""))
    NOTES.filter(pk=note.pk).update(stage=1)
    if settings.REDIS_URL:
        finish.delay(note.pk)
    return HttpResponse("ok", headers={"Content-Length": "2"})


urlpatterns = [path(URL.lstrip("/"), floor)]
