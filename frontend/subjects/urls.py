from django.urls import path

from frontend.subjects import views

app_name = "subjects"
urlpatterns = [
    path("new/", views.new, name="new"),
    path("<uuid:pk>/", views.detail, name="detail"),
    path("<uuid:pk>/scores/", views.scores, name="scores"),
    path("<uuid:pk>/consent/", views.consent, name="consent"),
    path("<uuid:pk>/clear-lockout/", views.unlock, name="clear_lockout"),
]
