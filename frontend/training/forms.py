from typing import Any

from django import forms

from biometrics.evaluation.settings import method_titles
from handweb.training import versions
from handweb.training.models import SHIPPED, ModelVersion


class RetrainForm(forms.ModelForm):
    """A setting that is left out keeps its default."""

    class Meta:
        model = ModelVersion
        fields = ["starts", "epochs", "seed"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.required = False

    def settings(self) -> dict[str, int]:
        return {name: value for name, value in self.cleaned_data.items() if value is not None}


class MethodForm(forms.Form):
    method = forms.ChoiceField(label="Method")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        live, titles = versions.live_version(), method_titles()
        for trial in live.results if live else ():
            titles[trial["method"]] += f" ({trial['identified']}/{trial['tested']})"
        offered = [*versions.available_methods(live), self.initial.get("method")]
        choices = [(name, title) for name, title in titles.items() if name in offered]
        self.fields["method"].choices = choices  # type: ignore[attr-defined]


def _version_field() -> forms.ModelChoiceField:
    return forms.ModelChoiceField(ModelVersion.objects.none(), required=False, empty_label=SHIPPED)


class CompareForm(forms.Form):
    first = _version_field()
    second = _version_field()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.queryset = ModelVersion.objects.usable().only("pk")  # type: ignore[attr-defined]
