from django.urls import include, path

from frontend.health import healthz

handler500 = "frontend.middleware.server_error"

urlpatterns = [
    path("", include("frontend.home.urls")),
    path("", include("frontend.signin.urls")),
    path("subjects/", include("frontend.manage.urls")),
    path("subjects/", include("frontend.subjects.urls")),
    path("enrol/", include("frontend.enrolment.urls")),
    path("", include("frontend.recognition.urls")),
    path("scans/", include("frontend.scans.urls")),
    path("jobs/", include("frontend.jobs.urls")),
    path("stations/", include("frontend.stations.urls")),
    path("models/", include("frontend.training.urls")),
    path("evaluations/", include("frontend.evaluations.urls")),
    path("studies/", include("frontend.studies.urls")),
    path("imports/", include("frontend.imports.urls")),
    path("staff/", include("frontend.staff.urls")),
    path("settings/", include("frontend.policy.urls")),
    path("privacy/", include("frontend.privacy.urls")),
    path("audit/", include("frontend.audit.urls")),
    path("api/v1/", include("handweb.api.urls")),
    path("healthz", healthz, name="healthz"),
]
