from dataclasses import fields
from typing import Any

from django import forms
from django.conf import settings

from biometrics.reading import MAX_DPI, MIN_DPI
from handweb.imports.folders import receive_folder
from handweb.imports.models import Import
from handweb.imports.receiving import receive_archive, receive_table
from handweb.imports.rows import GROUP_LENGTH, Options


class ImportForm(forms.Form):
    group = forms.CharField(
        label="Add everyone to a group",
        max_length=GROUP_LENGTH,
        required=False,
        help_text="Optional. A new name makes a new group.",
    )
    consented = forms.BooleanField(
        label="Everyone in it has signed the current notice",
        required=False,
        help_text="A table's own consent columns come first. Without consent, a subject is "
        "registered, and waits for it before any hand is measured.",
    )
    allows_export = forms.BooleanField(
        label="Their consent covers sharing scans for research, under a pseudonym", required=False
    )
    overwrites = forms.BooleanField(
        label="Overwrite details that subjects already have",
        required=False,
        help_text="Otherwise a row that contradicts its subject is refused.",
    )

    def options(self) -> Options:
        names = {field.name for field in fields(Options)} & self.cleaned_data.keys()
        return Options(**{name: self.cleaned_data[name] for name in names})

    def receive(self, actor: str) -> Import:
        raise NotImplementedError


class TableForm(ImportForm):
    table = forms.FileField(
        label="Table", widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx"})
    )
    field_order = ["table"]

    def receive(self, actor: str) -> Import:
        table = self.cleaned_data["table"]
        return receive_table(table.read(), table.name, self.options(), actor)


class FolderInput(forms.FileInput):
    allow_multiple_selected = True


class PathsInput(forms.MultipleHiddenInput):
    def format_value(self, value: Any) -> Any:
        # A form that comes back has lost its files, and their paths would join the next folder's.
        return []


class ImagesForm(ImportForm):
    archive = forms.FileField(
        label="A ZIP archive", required=False, widget=forms.FileInput({"accept": ".zip"})
    )
    folder = forms.Field(
        label="Or a folder",
        required=False,
        widget=FolderInput(
            {"webkitdirectory": True, "data-most-files": settings.DATA_UPLOAD_MAX_NUMBER_FILES}
        ),
    )
    # The page's script fills these in, since an upload's name loses its folders.
    paths = forms.Field(required=False, widget=PathsInput)
    dpi = forms.FloatField(
        label="Resolution in dpi",
        min_value=MIN_DPI,
        max_value=MAX_DPI,
        required=False,
        help_text="Only if you know it, and all were scanned at it. Files' own tags are not used.",
    )
    field_order = ["archive", "folder", "dpi"]

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if "archive" not in self.errors and bool(given["archive"]) == bool(given["folder"]):
            raise forms.ValidationError("Choose either an archive or a folder.")
        return given

    def receive(self, actor: str) -> Import:
        given = self.cleaned_data
        if archive := given["archive"]:
            return receive_archive(archive, archive.name, self.options(), actor)
        return receive_folder(given["folder"], given["paths"], self.options(), actor)
