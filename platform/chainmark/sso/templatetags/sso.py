from django import template
from django.conf import settings

register = template.Library()


@register.simple_tag
def sso_name() -> str:
    """Empty while single sign-on is off."""
    return str(getattr(settings, "SSO_NAME", ""))
