from django.urls import path

from frontend.imports import views

app_name = "imports"
urlpatterns = [
    path("", views.index, name="index"),
    path("subjects/", views.new_table, name="new_table"),
    path("subjects/blank.xlsx", views.blank_table, name="blank_table"),
    path("scans/", views.new_images, name="new_images"),
    path("<uuid:pk>/", views.detail, name="detail"),
    path("<uuid:pk>/start/", views.start, name="start"),
    path("<uuid:pk>/delete/", views.delete, name="delete"),
    path("<uuid:pk>/results.csv", views.results, name="results"),
]
