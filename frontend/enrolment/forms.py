from typing import Any

from django import forms

from handweb.gallery.models import Side
from handweb.policy.models import MAX_SCANS, MIN_SCANS, Policy
from handweb.subjects.models import Subject

RETAKE_REASONS = [
    "Taken back by the operator.",
    "The hand moved.",
    "The hand wasn't lifted.",
    "The outline was wrong.",
    "It was the wrong person or hand.",
]


class StartForm(forms.Form):
    expected_side = forms.ChoiceField(label="Hand", required=False, widget=forms.RadioSelect)
    wanted = forms.IntegerField(label="Scans", min_value=MIN_SCANS, max_value=MAX_SCANS)
    replaces = forms.BooleanField(
        label="Enrol this hand afresh",
        required=False,
        help_text="Its earlier samples are deleted once the new ones are accepted.",
    )

    def __init__(self, data: Any, subject: Subject, may_replace: bool) -> None:
        enrolled = list(subject.hands.values_list("side", flat=True))
        wanted = Policy.current().scans_per_enrolment
        super().__init__(data, initial={"wanted": wanted, "expected_side": [*enrolled, ""][0]})
        hands = [
            (side, f"{label}: a new visit" if side in enrolled else label)
            for side, label in Side.choices
        ]
        undecided = [] if enrolled else [("", "Whichever is scanned first")]
        self.fields["expected_side"].choices = undecided + hands  # type: ignore[attr-defined]
        if not (enrolled and may_replace):
            del self.fields["replaces"]


class UndoForm(forms.Form):
    take = forms.IntegerField(min_value=0, max_value=2**63 - 1)
    reason = forms.ChoiceField(choices=[(each, each) for each in RETAKE_REASONS], required=False)
