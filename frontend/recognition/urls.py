from django.urls import path

from frontend.recognition import attempts, desk

app_name = "recognition"
urlpatterns = [
    path("verify/", desk.choose, name="verify"),
    path("verify/<uuid:pk>/", desk.verify, name="verify_subject"),
    path("verify/<uuid:pk>/scan/", desk.scan_to_verify, name="scan_to_verify"),
    path("identify/", desk.identify, name="identify"),
    path("identify/scan/", desk.scan_to_identify, name="scan_to_identify"),
    path("attempts/", attempts.index, name="attempts"),
    path("attempts/<uuid:pk>/", attempts.detail, name="attempt"),
    path("attempts/<uuid:pk>/verdict/", desk.verdict, name="verdict"),
]
