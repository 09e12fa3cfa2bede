from chainmark.authoring.models import OwnTemplate
from chainmark.courses.hooks import INSTRUCTORS, Shift, Tab
from chainmark.courses.models import Course

TABS = [Tab("templates", "Templates", "authoring:list", order=70, roles=INSTRUCTORS)]


def copy_course(source: Course, target: Course, shift: Shift) -> None:
    templates = list(source.own_templates.all())
    for own in templates:
        own.pk, own.course = None, target
    OwnTemplate.objects.bulk_create(templates)
