from typing import Any

from django import forms

from handweb.capture.models import Station


class StationForm(forms.ModelForm):
    class Meta:
        model = Station
        fields = ["name", "device", "dpi", "options", "enabled"]
        widgets = {
            "name": forms.TextInput({"autofocus": True}),
            "options": forms.Textarea({"rows": 3, "class": "mono"}),
        }
        help_texts = {
            "name": "What operators pick it by, such as “Front desk”.",
            "device": "As a search finds it, or as scanimage -L prints it.",
        }

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if self.instance.kind == Station.Kind.LOCAL:
            self.fields["device"].required = True
        else:
            del self.fields["device"]
        if self.instance.kind == Station.Kind.VIRTUAL:
            del self.fields["dpi"]
        if self.instance.pk is None:
            del self.fields["enabled"]
