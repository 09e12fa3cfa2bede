from django.forms.renderers import TemplatesSetting


class Renderer(TemplatesSetting):
    """Draws `{{ form }}` and `{{ field.as_field_group }}` in the site's design."""

    form_template_name = "pages/form.html"
    field_template_name = "pages/field.html"
