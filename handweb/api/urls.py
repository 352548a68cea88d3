from django.urls import include, path, re_path

from handweb.api.base import NoSuchCall
from handweb.api.schema_view import SchemaView

AREAS = [
    "manage",
    "subjects",
    "enrolments",
    "recognition",
    "scans",
    "jobs",
    "stations",
    "training",
    "evaluations",
    "studies",
    "imports",
    "staff",
    "policy",
    "privacy",
    "audit",
]

app_name = "api"
urlpatterns = [
    path("schema/", SchemaView.as_view(), name="schema"),
    *(path("", include(f"handweb.api.{area}")) for area in AREAS),
    re_path("", NoSuchCall.as_view()),
]
