import re
from typing import Any

from django import forms

from handweb.studies.models import Participant, Study
from handweb.subjects.models import Group, Subject


class StudyForm(forms.ModelForm):
    class Meta:
        model = Study
        fields = ["name", "side", "visits", "scans_per_visit", "gap_hours", "closed"]
        labels = {"gap_hours": "Least gap, in hours", "closed": "Closed"}
        help_texts = {"gap_hours": "Between visits. A week is 168."}


class RosterForm(forms.Form):
    group = forms.ModelChoiceField(
        Group.objects.all(), label="Everyone in a group", required=False, empty_label="None"
    )
    subjects = forms.CharField(
        label="Subjects, by their codes",
        required=False,
        widget=forms.Textarea({"rows": 6}),
        help_text="One on each line, or with commas between. You can paste a spreadsheet's column.",
    )

    def clean_subjects(self) -> list[str]:
        codes = []
        for line in filter(None, map(str.strip, self.cleaned_data["subjects"].splitlines())):
            parts = [part for part in map(str.strip, re.split(r"[,;\t]", line)) if part]
            # A code may itself hold a comma.
            whole = len(parts) > 1 and Subject.objects.with_code(line).exists()
            codes += [line] if whole else parts
        return codes

    def clean(self) -> dict[str, Any]:
        if not self.errors and not any(self.cleaned_data.values()):
            raise forms.ValidationError("Choose a group, or type some codes.")
        return self.cleaned_data


class MoveForm(forms.Form):
    scans: "forms.ModelMultipleChoiceField[Any]" = forms.ModelMultipleChoiceField(
        None, to_field_name="scan_id", error_messages={"required": "Tick the scans to move."}
    )
    owner = forms.CharField(label="Their owner's code", max_length=64)
    visit = forms.IntegerField(label="Which of their visits", min_value=1)

    def __init__(self, study: Study, *args: Any) -> None:
        super().__init__(*args)
        self.study = study
        self.fields["scans"].queryset = study.samples()  # type: ignore[attr-defined]
        self.fields["visit"].widget.attrs["max"] = study.visits

    def clean_owner(self) -> Participant:
        subjects = Subject.objects.with_code(self.cleaned_data["owner"])
        if owner := self.study.participants.filter(subject__in=subjects).first():
            return owner
        raise forms.ValidationError("Nobody on this study's roster has that code.")
