from typing import Any

from django import forms

from handweb.subjects.consent import current_notice
from handweb.subjects.models import Group, Subject


class WalkInForm(forms.ModelForm):
    sex = forms.ChoiceField(
        label="Sex (optional)", choices=[("", "Not stated"), *Subject.Sex.choices], required=False
    )

    class Meta:
        model = Subject
        fields = ["code", "first_name", "last_name", "birth_year", "sex", "groups"]
        labels = {"birth_year": "Birth year (optional)"}
        widgets = {"groups": forms.CheckboxSelectMultiple}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["first_name" if self.initial.get("code") else "code"].widget.attrs.update(
            autofocus=True
        )
        if not Group.objects.exists():
            del self.fields["groups"]

    def clean_code(self) -> str:
        if Subject.objects.with_code(code := self.cleaned_data["code"]).exists():
            raise forms.ValidationError("Another subject already has this code.")
        return code


class ConsentForm(forms.Form):
    agreed = forms.BooleanField(
        label="They have read this notice, and signed to agree",
        error_messages={"required": "Consent can be recorded only once they have agreed."},
    )
    signed_by = forms.CharField(
        max_length=200,
        required=False,
        help_text="Leave it empty if they signed for themselves. Otherwise, their guardian.",
    )
    allows_export = forms.BooleanField(
        label="They also allow their scans to be shared for research, under a pseudonym",
        required=False,
    )
    # The version that was on the screen, which the template supplies.
    notice = forms.IntegerField(required=False)

    def clean(self) -> None:
        if self.cleaned_data.get("notice") != current_notice().version:
            raise forms.ValidationError("The notice has just changed. Show them this new one.")
