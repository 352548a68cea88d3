from django.urls import path

from frontend.audit import views

app_name = "audit"
urlpatterns = [
    path("", views.index, name="index"),
    path("export.csv", views.export, name="export"),
    path("verify/", views.verifications, name="verifications"),
    path("checkpoint.json", views.checkpoint, name="checkpoint"),
    path("check_log.py", views.checker, name="checker"),
]
