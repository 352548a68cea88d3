from django.urls import path, re_path

from frontend.evaluations import datasets, operations, report, views
from handweb.evaluations.reports import EXPORTS

EXPORT = rf"(?P<pk>[0-9]+)/export/(?P<kind>{'|'.join(EXPORTS)})/$"

app_name = "evaluations"
urlpatterns = [
    path("", views.index, name="index"),
    path("new/", views.new, name="new"),
    path("new/preview/", views.preview, name="preview"),
    path("<int:pk>/", report.detail, name="detail"),
    path("<int:pk>/rerun/", views.rerun, name="rerun"),
    path("<int:pk>/resume/", views.resume, name="resume"),
    path("<int:pk>/delete/", views.delete, name="delete"),
    path("<int:pk>/names/", report.names, name="names"),
    path("<int:pk>/<slug:tab>/", report.detail, name="tab"),
    re_path(f"^{EXPORT}", views.export, name="export"),
    path("data/", datasets.index, name="datasets"),
    path("data/new/", datasets.new, name="new_dataset"),
    path("data/<int:pk>/", datasets.detail, name="dataset"),
    path("data/<int:pk>/erase/", datasets.erase, name="erase_dataset"),
    path("operations/", operations.index, name="operations"),
    path("operations/<int:pk>/", operations.detail, name="operations_report"),
    re_path(f"^operations/{EXPORT}", operations.export, name="export_operations"),
]
