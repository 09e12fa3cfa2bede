from django.urls import path

from chainmark.operations import failures, views

app_name = "operations"
urlpatterns = [
    path("student-data/", views.find, name="find"),
    path("student-data/<slug:handle>/export/", views.export, name="export"),
    path("student-data/<slug:handle>/erase/", views.erase, name="erase"),
    path("courses/<int:course_id>/unmarked/", failures.unmarked, name="unmarked"),
]
