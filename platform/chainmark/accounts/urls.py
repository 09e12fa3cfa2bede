from django.urls import path

from chainmark.accounts import views

app_name = "accounts"
urlpatterns = [
    path("accounts/", views.profile, name="profile"),
    path("enter/<str:token>/", views.open_link, name="link"),
]
