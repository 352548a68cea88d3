from django.urls import path

from frontend.policy import views

app_name = "policy"
urlpatterns = [path("", views.edit, name="edit")]
