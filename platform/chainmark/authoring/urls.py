from django.urls import include, path

from chainmark.authoring import editing, printing

app_name = "authoring"

_in_course = [
    path("templates/", editing.template_list, name="list"),
    path("templates/new/", editing.edit, name="new"),
    path("templates/preview/", editing.preview, name="preview"),
    path("templates/<int:template_id>/", editing.edit, name="edit"),
    path("templates/<int:template_id>/export/", editing.export, name="export"),
    path("templates/<int:template_id>/delete/", editing.delete, name="delete"),
    path("assignments/<int:assignment_id>/print/", printing.paper_sets, name="papers"),
    path("papers/<int:set_id>/<slug:part>/", printing.document, name="document"),
    path("papers/<int:set_id>/<slug:part>/<int:number>/", printing.document, name="document"),
]

urlpatterns = [path("courses/<int:course_id>/", include(_in_course))]
