import csv
import io

from django.urls import reverse


def url(room, name, *objects):
    ids = (getattr(each, "pk", each) for each in objects)
    return reverse(f"gradebook:{name}", args=[room.course.pk, *ids])


def adjust(room, assignment, student, **data):
    address = url(room, "work", assignment, student)
    return room.visit(room.instructor, address, {"reason": "Because"} | data)


def export(room, layout, assignments, by=None, **more):
    data = {f"include-{each.pk}": "on" for each in assignments} | more
    response = room.visit(by or room.instructor, url(room, "export", layout), data)
    assert response.streaming
    return list(csv.reader(io.StringIO(response.getvalue().decode("utf-8-sig"))))
