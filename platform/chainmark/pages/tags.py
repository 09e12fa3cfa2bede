"""Filters and tags that every template has, without `{% load %}`."""

from functools import cache

from django import template
from django.http import HttpRequest
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from chainmark.pages import typesetting
from chainmark.pages.menu import MenuItem, menu

register = template.Library()


@register.filter
def prose(source: str) -> SafeString:
    return mark_safe(typesetting.prose(source))


@register.filter
def inline_prose(source: str) -> SafeString:
    return mark_safe(typesetting.inline_prose(source))


register.filter(typesetting.plain_prose)


@register.filter
def tex(source: str) -> SafeString:
    return mark_safe(typesetting.tex(source))


@register.filter
def display_tex(source: str) -> SafeString:
    return mark_safe(typesetting.tex(source, display=True))


@register.filter
def percent(share: float | str | None) -> str:
    """A share from 0 to 1. Only a whole one reads 100%."""
    if not isinstance(share, int | float):
        return "–"
    return "99%" if 0.99 < share < 1 - 1e-9 else f"{share:.0%}"


# A file's address stays the same while the server runs, and each page names about ten.
register.simple_tag(cache(static))


@register.simple_tag
@cache
def icon(name: str) -> SafeString:
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>',
        static("pages/icons.svg"),
        name,
    )


@register.simple_tag
def main_menu(request: HttpRequest | str) -> list[tuple[MenuItem, bool]]:
    """Each entry, and whether this page lies under it. An error page may have no request."""
    if isinstance(request, str):
        return []
    return [(entry, request.path.startswith(entry.url)) for entry in menu(request)]
