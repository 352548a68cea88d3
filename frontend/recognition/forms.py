from datetime import date, datetime, time

from django import forms
from django.db.models import QuerySet
from django.utils.timezone import make_aware

from handweb.capture.models import Station
from handweb.recognition.models import Attempt
from handweb.subjects.models import Group, Subject

ANY = [("", "Any")]


class GroupForm(forms.Form):
    group = forms.ModelChoiceField(
        Group.objects.all(),
        label="Search among",
        empty_label="Everyone",
        required=False,
        widget=forms.Select({"form": "capture"}),
    )


class AttemptFilter(forms.Form):
    subject = forms.CharField(label="Subject's code", required=False)
    kind = forms.ChoiceField(choices=ANY + Attempt.Kind.choices, required=False)
    decision = forms.ChoiceField(choices=ANY + Attempt.Decision.choices, required=False)
    station = forms.ModelChoiceField(Station.objects.all(), empty_label="Any", required=False)
    since = forms.DateField(label="From", required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(label="To", required=False, widget=forms.DateInput({"type": "date"}))

    def narrow(self, attempts: QuerySet[Attempt]) -> QuerySet[Attempt]:
        if not self.is_valid():
            return attempts.none()
        given = {name: value for name, value in self.cleaned_data.items() if value}
        if code := given.pop("subject", None):
            given["subject__in"] = list(Subject.objects.with_code(code))
        # Moments, not dates: the database can't use an index to compare a column's date.
        if since := given.pop("since", None):
            given["created_at__gte"] = _moment(since, time.min)
        if until := given.pop("until", None):
            given["created_at__lte"] = _moment(until, time.max)
        return attempts.filter(**given)


def _moment(day: date, clock: time) -> datetime:
    # The ends of the calendar overflow when they are moved to another time zone.
    return make_aware(datetime.combine(min(max(day, date(1970, 1, 2)), date(9000, 1, 1)), clock))
