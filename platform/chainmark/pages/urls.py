from django.urls import path

from chainmark.pages import views

app_name = "pages"
urlpatterns = [path("maths.woff", views.maths_font, name="font")]
