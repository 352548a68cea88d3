from datetime import timedelta
from typing import Any

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone

from frontend.access import allow
from frontend.request import Request
from handweb.accounts.models import User
from handweb.accounts.roles import Action
from handweb.audit.log import end_of_chain
from handweb.audit.models import Verification
from handweb.capture.models import Station
from handweb.evaluations.models import Evaluation
from handweb.gallery.models import EnrolledHand, Sample
from handweb.operations.attention import COUNTED_UP_TO, Concern, concerns_of
from handweb.recognition.models import Attempt
from handweb.subjects.consent import has_own_notice
from handweb.subjects.models import Subject

ROWS_SHOWN = 6
# Where a concern is dealt with. The rest are conditions of the subject list.
PLACES = {
    "workers": ("jobs:index", {}),
    "jobs": ("jobs:index", {"state": "failed"}),
    "model": ("training:index", {}),
    "stations": ("stations:index", {}),
    "staff": ("staff:index", {}),
    "notice": ("privacy:publish", {}),
    "held": ("enrolment:conflicts", {}),
    "log_broken": ("audit:verifications", {}),
    "log_unchecked": ("audit:verifications", {}),
}
STOPS_WORK = {"workers", "stations", "jobs", "log_broken"}


@allow(Action.USE_SITE)
def index(request: Request) -> HttpResponse:
    user, hands = request.user, EnrolledHand.objects.count()
    context: dict[str, Any] = {
        "concerns": [(c, _place_of(c), c.kind in STOPS_WORK) for c in concerns_of(user)],
        "counted_up_to": COUNTED_UP_TO,
        "hands": hands,
        "subjects": Subject.objects.count(),
    }
    if user.can(Action.SEE_SCORES):
        lately = Attempt.objects.filter(created_at__gt=timezone.now() - timedelta(days=1))
        context |= {
            "attempts": Attempt.objects.select_related("subject", "station")[:ROWS_SHOWN],
            "lately": lately.count(),
            "matched": lately.filter(decision=Attempt.Decision.MATCH).count(),
            "retries": lately.filter(decision=Attempt.Decision.RETRY).count(),
        }
    else:
        context |= {
            "evaluations": Evaluation.objects.filter(state=Evaluation.State.FINISHED)[:ROWS_SHOWN],
            "entries": end_of_chain()[0],
            "verification": Verification.objects.filter(intact__isnull=False).first(),
        }
    if settings.DEMO and user.can(Action.VIEW_HANDS):
        context["showcase"] = Sample.objects.select_related("hand").order_by("pk").first()
    if not hands and user.can(Action.MANAGE_SITE):
        context["done"] = {
            "notice": has_own_notice(),
            "staff": User.objects.count() > 1,
            "station": Station.objects.exists(),
        }
    return render(request, "home/index.html", context)


def _place_of(concern: Concern) -> str:
    route, query = PLACES.get(concern.kind, ("manage:subjects", {"condition": concern.kind}))
    return reverse(route, query=query)
