from django.urls import path

from frontend.access import public
from frontend.staff import keys, passwords, reference, users

app_name = "staff"
urlpatterns = [
    path("", users.index, name="index"),
    path("new/", users.new, name="new"),
    path("<int:pk>/", users.edit, name="edit"),
    path("<int:pk>/reset/", users.reset, name="reset"),
    path("<int:pk>/unlock/", users.unlock, name="unlock"),
    path("password/", passwords.change, name="password"),
    path("password/<uidb64>/<token>/", public(passwords.Choose.as_view()), name="choose_password"),
    path("keys/", keys.index, name="keys"),
    path("keys/<int:pk>/revoke/", keys.revoke, name="revoke"),
    path("api/", reference.index, name="api"),
    path("api/openapi.json", reference.download, name="schema"),
]
