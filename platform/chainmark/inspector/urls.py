from django.urls import path

from chainmark.inspector import views

app_name = "inspector"
urlpatterns = [
    path("inspector/", views.inspector, name="open"),
    path("inspector/networks/", views.networks, name="networks"),
    path("inspector/problem/<int:pk>/", views.variant, name="variant"),
    path("reference/", views.reference, name="reference"),
]
