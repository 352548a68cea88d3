from typing import Any

from django import forms
from django.db.models import QuerySet

from frontend.policy.costs import PREVIEWING
from frontend.subjects.forms import WalkInForm
from handweb.subjects.bulk import Change
from handweb.subjects.models import Group, Subject

ERASE = "erase"


class DetailsForm(WalkInForm):
    class Meta(WalkInForm.Meta):
        fields = [*WalkInForm.Meta.fields, "external_reference"]
        help_texts = {"external_reference": "Their number in another system, such as payroll."}

    def clean_code(self) -> str:
        code = self.cleaned_data["code"]
        return code if code.lower() == self.instance.code.lower() else super().clean_code()


class StatusForm(forms.ModelForm):
    status = forms.ChoiceField(
        widget=forms.RadioSelect,
        choices=[
            (Subject.Status.ACTIVE, "Active: enrolled and recognised as usual"),
            (Subject.Status.SUSPENDED, "Suspended: not recognised for now; their scans are kept"),
            (
                Subject.Status.EXEMPT,
                "Exempt: can't or won't be scanned; staff check them another way",
            ),
        ],
    )

    class Meta:
        model = Subject
        fields = ["status", "status_reason"]
        labels = {"status_reason": "Note for staff"}
        help_texts = {"status_reason": "Say what to do instead. Leave out medical details."}


class ThresholdForm(forms.ModelForm):
    class Meta:
        model = Subject
        fields = ["threshold"]
        help_texts = {"threshold": "Leave it empty to use the site's."}
        widgets = {"threshold": forms.NumberInput(PREVIEWING)}


class GroupForm(forms.Form):
    name = forms.CharField(max_length=100)


class BulkForm(forms.Form):
    ticked = forms.ModelMultipleChoiceField(
        Subject.objects.only("pk"),
        required=False,
        error_messages={"invalid_choice": "One of the ticked subjects has been erased meanwhile."},
    )
    scope = forms.ChoiceField(choices=[("ticked", "ticked"), ("listed", "listed")])
    change = forms.ChoiceField(choices=[*Change.choices, (ERASE, "Erase…")])
    group = forms.ModelChoiceField(Group.objects.all(), required=False)

    def chosen(self, listed: QuerySet[Subject]) -> QuerySet[Subject]:
        if self.cleaned_data["scope"] == "listed":
            return listed
        return Subject.objects.filter(pk__in=self.cleaned_data["ticked"])


class ErasureForm(forms.Form):
    """Typing the number shows that it was read, and that the list hasn't grown since."""

    count = forms.IntegerField(widget=forms.TextInput)

    def __init__(self, expected: int, *args: Any) -> None:
        super().__init__(*args)
        self.expected = expected
        self.fields["count"].label = f"Type {expected} to confirm"
        self.fields["count"].widget.attrs.update(autofocus=True, autocomplete="off")

    def clean_count(self) -> int:
        if self.cleaned_data["count"] != self.expected:
            raise forms.ValidationError(f"That isn't the number. There are {self.expected}.")
        return self.expected
