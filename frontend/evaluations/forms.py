from datetime import timedelta
from typing import Any

from django import forms
from django.utils import timezone

from biometrics.evaluation.protocols import PROTOCOLS
from biometrics.evaluation.settings import LIMITS, Settings, method_titles, presets
from biometrics.extraction import BINARISATIONS
from biometrics.matching import MATCHERS
from handweb.evaluations.models import Dataset
from handweb.evaluations.runs import Proposal, propose
from handweb.evaluations.sources import sources
from handweb.training.models import SHIPPED, ModelVersion

CHOSEN, DEPLOYED = "chosen", "deployed"
NUMBERS = {
    "train": ("Images to enrol (n)", ""),
    "threshold": ("Threshold", "Of the two matchers."),
    "starts": ("Random starts", "Of each network."),
    "seed": ("Seed", "The same seed gives the same figures."),
    "false_match_cost": ("Cost of a false match", "For the minimum DCF."),
    "false_non_match_cost": ("Cost of a false non-match", "For the minimum DCF."),
    "genuine_prior": ("Share of true claims", "For the minimum DCF."),
}


def _runs() -> dict[str, str]:
    return {
        DEPLOYED: "As deployed: the live method, model and thresholds",
        CHOSEN: "Methods of my choice",
    } | {name: preset.title for name, preset in presets().items()}


def _versions() -> dict[str, str]:
    usable = ModelVersion.objects.usable().only("number")
    return {"": SHIPPED} | {str(version.number): str(version) for version in usable}


class EvaluationForm(forms.Form):
    source = forms.ChoiceField(label="Data")
    run = forms.ChoiceField(
        label="What to run", choices=_runs, initial=CHOSEN, widget=forms.RadioSelect
    )
    methods = forms.MultipleChoiceField(
        choices=method_titles,
        initial=list(MATCHERS),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    protocol = forms.ChoiceField(choices={name: each.title for name, each in PROTOCOLS.items()})
    version = forms.TypedChoiceField(
        label="Model",
        choices=_versions,
        coerce=int,
        empty_value=None,
        required=False,
        help_text="Subjects who calibrated it are left out.",
    )
    binarisation = forms.ChoiceField(choices={name: name.title() for name in BINARISATIONS})

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["source"].choices = {key: s.name for key, s in sources().items()}  # type: ignore[attr-defined]
        for name, (label, help_text) in NUMBERS.items():
            usual, (lowest, highest) = getattr(Settings, name), LIMITS[name]
            number: Any = forms.IntegerField if isinstance(usual, int) else forms.FloatField
            self.fields[name] = number(
                label=label,
                help_text=help_text,
                initial=f"{usual:g}",
                min_value=lowest,
                max_value=highest,
            )

    def clean(self) -> None:
        if self.cleaned_data.get("run") == CHOSEN and self.cleaned_data.get("methods") == []:
            self.add_error("methods", "Tick at least one method.")

    def proposal(self) -> Proposal:
        choices = dict(self.cleaned_data)
        run = choices.pop("run")
        if run == DEPLOYED:
            choices["as_deployed"] = True
        elif run != CHOSEN:
            choices |= {"preset": run, "methods": ()}
        return propose(**choices)


def _day(**options: Any) -> forms.DateField:
    return forms.DateField(widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"), **options)


class RetentionForm(forms.Form):
    keep_until = _day(
        initial=lambda: timezone.localdate() + timedelta(days=90),
        help_text="After this day its images and labels are erased.",
    )


class DatasetForm(forms.ModelForm):
    content = forms.FileField(label="ZIP archive", widget=forms.FileInput({"accept": ".zip"}))
    keep_until = RetentionForm.base_fields["keep_until"]

    class Meta:
        model = Dataset
        fields = ["content", "name", "source", "keep_until", "dpi"]


class PeriodForm(forms.Form):
    first_day = _day(initial=lambda: timezone.localdate() - timedelta(days=29))
    last_day = _day(initial=timezone.localdate)
