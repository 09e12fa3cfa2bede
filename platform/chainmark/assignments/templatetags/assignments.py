from django import template

from chainmark.assignments import extending, wording

register = template.Library()
register.filter(extending.describe)
register.filter(wording.when)
register.filter(wording.minutes)
register.filter(wording.figure)
register.filter(wording.points_in_words)
