from django.urls import path

from frontend.scans import views

app_name = "scans"
urlpatterns = [
    path("<uuid:pk>/", views.inspect, name="inspect"),
    path("<uuid:pk>/preview.jpg", views.preview, name="preview"),
    path("<uuid:pk>/thumbnail.jpg", views.thumbnail, name="thumbnail"),
    path("<uuid:pk>/creases.png", views.creases, name="creases"),
    path("<uuid:pk>/download/scan.png", views.download_image, name="download_image"),
    path("<uuid:pk>/download/overlay.svg", views.download_overlay, name="download_overlay"),
    path("<uuid:pk>/download/<str:name>", views.download, name="download"),
    path("<uuid:pk>/progress/", views.progress, name="progress"),
    path("<uuid:pk>/cancel/", views.cancel, name="cancel"),
    path("<uuid:pk>/drop/", views.drop, name="drop"),
]
