from django.urls import path

from chainmark.sheets import views

app_name = "sheets"
urlpatterns = [
    path("problems/<int:pk>/", views.problem, name="problem"),
    path("problems/<int:pk>/submit/", views.submit, name="submit"),
    path("problems/<int:pk>/marks/<int:submission_id>/", views.marks, name="marks"),
    path("problems/<int:pk>/draft/", views.draft, name="draft"),
    path("problems/<int:pk>/reading/", views.reading, name="reading"),
    path("problems/<int:pk>/paste/", views.paste, name="paste"),
    path("problems/<int:pk>/hint/", views.hint, name="hint"),
    path("problems/<int:pk>/solution/", views.solution, name="solution"),
]
