from django.contrib.auth.views import LogoutView
from django.urls import path

from frontend.access import public
from frontend.signin import views

app_name = "signin"
urlpatterns = [
    path("sign-in/", public(views.SignIn.as_view()), name="login"),
    path("sign-in/demo/", views.enter_demo, name="demo"),
    path("sign-out/", public(LogoutView.as_view()), name="logout"),
    path("setup/<str:token>/", views.setup, name="setup"),
]
