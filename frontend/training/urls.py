from django.urls import path

from frontend.training import views

app_name = "training"
urlpatterns = [
    path("", views.index, name="index"),
    path("retrain/", views.retrain, name="retrain"),
    path("method/", views.choose_method, name="method"),
    path("roll-back/", views.roll_back, name="roll_back"),
    path("<int:pk>/", views.version, name="version"),
    path("compare/", views.compare, name="compare"),
    path("comparisons/<int:pk>/", views.comparison, name="comparison"),
    path("comparisons/<int:pk>/activate/", views.activate, name="activate"),
    path("opinions/<uuid:pk>/", views.opinions, name="opinions"),
]
