from django.urls import path

from frontend.stations import views

app_name = "stations"
urlpatterns = [
    path("", views.index, name="index"),
    path("search/", views.search, name="search"),
    path("new/", views.new, {"kind": "local"}, name="new"),
    path("new/remote/", views.new, {"kind": "remote"}, name="new_remote"),
    path("<int:pk>/", views.detail, name="detail"),
    path("<int:pk>/edit/", views.edit, name="edit"),
    path("<int:pk>/remove/", views.remove, name="remove"),
    path("<int:pk>/pair/", views.pair, name="pair"),
    path("<int:pk>/paired/", views.paired, name="paired"),
    path("<int:pk>/check/", views.check, name="check"),
    path("<int:pk>/check/progress/", views.check_progress, name="check_progress"),
    path("<int:pk>/check/cancel/", views.cancel_check, name="cancel_check"),
    path("<int:pk>/check/picture/", views.check_picture, name="check_picture"),
]
