from django.urls import path

from frontend.studies import views

app_name = "studies"
urlpatterns = [
    path("", views.index, name="index"),
    path("new/", views.new, name="new"),
    path("<int:pk>/", views.detail, name="detail"),
    path("<int:pk>/edit/", views.edit, name="edit"),
    path("<int:pk>/delete/", views.delete, name="delete"),
    path("<int:pk>/roster/", views.roster, name="roster"),
    path("<int:pk>/results/", views.results, name="results"),
    path("<int:pk>/export.zip", views.export, name="export"),
    path("participants/<int:pk>/", views.participant, name="participant"),
    path("participants/<int:pk>/start/", views.start, name="start"),
    path("participants/<int:pk>/move/", views.move, name="move"),
    path("participants/<int:pk>/remove/", views.remove, name="remove"),
]
