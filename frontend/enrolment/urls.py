from django.urls import path

from frontend.enrolment import conflicts, views

app_name = "enrolment"
urlpatterns = [
    path("", views.index, name="index"),
    path("subject/<uuid:pk>/", views.start, name="start"),
    path("<uuid:pk>/", views.session, name="session"),
    path("<uuid:pk>/takes/", views.takes, name="takes"),
    path("<uuid:pk>/scan/", views.scan, name="scan"),
    path("<uuid:pk>/undo/", views.undo, name="undo"),
    path("<uuid:pk>/finish/", views.finish, name="finish"),
    path("<uuid:pk>/abandon/", views.abandon, name="abandon"),
    path("conflicts/", conflicts.index, name="conflicts"),
    path("conflicts/<uuid:pk>/", conflicts.detail, name="conflict"),
    path("conflicts/<uuid:pk>/resolve/", conflicts.resolve, name="resolve"),
]
