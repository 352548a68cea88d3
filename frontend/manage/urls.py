from django.urls import path

from frontend.manage import groups, listing, subject

app_name = "manage"
urlpatterns = [
    path("", listing.index, name="subjects"),
    path("export.csv", listing.export, {"kind": "csv"}, name="export_csv"),
    path("export.xlsx", listing.export, {"kind": "xlsx"}, name="export_xlsx"),
    path("bulk/", listing.bulk, name="bulk"),
    path("groups/", groups.index, name="groups"),
    path("groups/new/", groups.save, name="new_group"),
    path("groups/<int:pk>/rename/", groups.save, name="rename_group"),
    path("groups/<int:pk>/delete/", groups.delete, name="delete_group"),
    path("<uuid:pk>/edit/", subject.edit, name="edit"),
    path("<uuid:pk>/status/", subject.status, name="status"),
    path("<uuid:pk>/threshold/", subject.threshold, name="threshold"),
]
