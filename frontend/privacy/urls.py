from django.urls import path

from frontend.privacy import views
from handweb.privacy.models import Receipt

app_name = "privacy"
urlpatterns = [
    path("", views.index, name="index"),
    path("retention/", views.apply_retention, name="retention"),
    path("notice/", views.notice, name="notice"),
    path("notice/<int:version>/", views.notice, name="version"),
    path("notice/new/", views.publish, name="publish"),
    path("receipts/", views.receipts, name="receipts"),
    path("receipts/<uuid:pk>/", views.receipt, name="receipt"),
    path("subjects/<uuid:pk>/consents/", views.consents, name="consents"),
    path("subjects/<uuid:pk>/export/", views.export, name="export"),
    path("subjects/<uuid:pk>/erase/", views.erase, {"reason": Receipt.Reason.REQUEST}, "erase"),
    path(
        "subjects/<uuid:pk>/withdraw/",
        views.erase,
        {"reason": Receipt.Reason.WITHDRAWAL},
        "withdraw",
    ),
]
