from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, QueryDict


class Renderer(TemplatesSetting):
    """Draws `{{ form }}` and `{{ field.as_field_group }}` in the site's design."""

    form_template_name = "pages/form.html"
    field_template_name = "pages/field.html"


def posted(request: HttpRequest) -> QueryDict | None:
    """A form's data: None on a GET, and never None on a POST, however empty."""
    return request.POST if request.method == "POST" else None
