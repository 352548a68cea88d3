"""Every page, call and export of the demo, with a formula and a tag in every name."""

import csv
import io
import itertools
import zipfile
from functools import cache

import openpyxl
import pypdfium2
import pytest
from django.apps import apps
from django.core.management import call_command
from django.db.models import UUIDField
from django.db.models.signals import pre_save

from frontend.evaluations.report import TABS
from frontend.scans.downloads import DOWNLOADS
from handweb.accounts.roles import ALLOWED
from handweb.enrolment.models import Enrolment
from handweb.jobs.models import Job
from handweb.subjects.models import Subject
from handweb.training.models import ModelVersion
from tests.frontend.routes import API, PARAMETER, routes
from tests.site import signed_in

pytestmark = pytest.mark.slow

TAG = "<b>bold"
HOSTILE = f"=1+1{TAG}"
SURNAME = "Quillfeather"
TYPED = {
    "Subject": ["code", "first_name", "external_reference", "status_reason"],
    "Consent": ["signed_by"],
    "Notice": ["organisation", "purpose", "contact"],
    "Dataset": ["name", "source"],
    "User": ["first_name"],
    **{name: ["name"] for name in ("Group", "Station", "Study", "ApiKey")},
}
VALUES = {
    "version": ["1"],
    "tab": list(TABS),
    "name": list(DOWNLOADS),
}
ROWS_TRIED = 3


@pytest.fixture
def hostile_demo(site, settings):
    numbers = itertools.count()

    def mistype(sender, instance, **_):
        for field in TYPED.get(sender.__name__, []) if instance._state.adding else []:
            if HOSTILE not in (text := getattr(instance, field)):
                setattr(instance, field, f"{HOSTILE}{next(numbers)}{text}")
        if sender is Subject:
            instance.last_name = SURNAME
        if sender is ModelVersion:
            instance.starts, instance.epochs = 1, 100

    settings.DEMO = True
    pre_save.connect(mistype)
    try:
        call_command("filldemo", stdout=io.StringIO())
    finally:
        pre_save.disconnect(mistype)
    assert not Job.objects.filter(state="failed").values_list("kind", "error")


def some_uuids():
    """From every table, since an address doesn't say whose id it takes."""
    yield str(Enrolment.objects.get(state="held").pk)
    for model in apps.get_models():
        if isinstance(model._meta.pk, UUIDField):
            found = model.objects.values_list("pk", flat=True)
            yield from map(str, [*found[:ROWS_TRIED], *found.reverse()[:1]])


def addresses(client, api):
    """Every address that names real rows, with its route."""
    uuids, numbers = dict.fromkeys(some_uuids()), ["1", "2"]
    codes = list(Subject.objects.values_list("code", flat=True)[:2])

    @cache
    def rows_at(start, end, converter):
        tried = {"uuid": uuids, "int": numbers}.get(converter, [*uuids, *numbers])
        return [pk for pk in tried if client.get(f"{start}{pk}{end}").status_code not in (404, 405)]

    def rows_for(template, found):
        """The ids that open the row's own page or, if it has none, this one."""
        start, end = template[: found.start()], template[found.end() :]
        return rows_at(start, "/", found[1]) or rows_at(start, end, found[1])

    for route in routes():
        if route.is_api != api or "get" not in route.methods or route.rule("get") is None:
            continue
        options = []
        for found in PARAMETER.finditer(route.template):
            name = found[2]
            if name == "pk":
                options.append(rows_for(route.template, found)[:ROWS_TRIED])
            else:
                options.append({"code": codes, "kind": route.choices, **VALUES}[name])
        for values in map(iter, itertools.product(*options)):
            yield route, PARAMETER.sub(lambda _, values=values: next(values), route.template)


def texts_in(content, kind):
    """The text of a page or file, after checking that none of it would be run."""
    if content.startswith(b"%PDF"):
        text = "".join(
            page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(content)
        )
        assert "=1+1bold" not in text
        yield text
    elif "spreadsheetml" in kind or kind.endswith(".xlsx"):
        for sheet in openpyxl.load_workbook(io.BytesIO(content)):
            cells = [cell for row in sheet.iter_rows() for cell in row]
            assert not [cell.value for cell in cells if cell.data_type == "f"]
            yield " ".join(str(cell.value) for cell in cells)
    elif "zip" in kind:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for name in archive.namelist():
                yield from texts_in(archive.read(name), name)
    elif "csv" in kind:
        text = content.decode("utf-8-sig")
        assert not [
            cell for row in csv.reader(io.StringIO(text)) for cell in row if cell[:1] == "="
        ]
        yield text
    elif "html" in kind or "svg" in kind:
        assert TAG.encode() not in content
        yield content.decode()
    elif "json" in kind:
        yield content.decode()


def test_names_stay_text_everywhere_and_reach_only_those_who_may_see_them(hostile_demo, api):
    roles = ("admin", "operator", "auditor")
    clients = {
        False: {r: signed_in(r) for r in roles},
        True: {r: api(r) for r in (*roles, "device")},
    }
    shown = set()
    for is_api, by_role in clients.items():
        for route, address in list(addresses(by_role["admin"], is_api)):
            for role, client in by_role.items():
                answer = client.get(address)
                content, kind = answer.getvalue(), answer.get("Content-Type", "")
                where = f"{address} as {role}"
                assert (answer.status_code == 403) == (role not in ALLOWED[route.rule("get")]), (
                    where
                )
                try:
                    text = " ".join(texts_in(content, kind))
                except AssertionError as error:
                    raise AssertionError(f"A name would be run at {where}") from error
                if role in ("auditor", "device"):
                    assert SURNAME not in text, where
                    assert not kind.startswith("image/"), where
                if "=1+1" in text:
                    shown.add(route.template)
    # The walk did meet the names.
    assert len(shown) > 60
    assert shown > {
        *["/enrol/conflicts/<uuid:pk>/", "/models/opinions/<uuid:pk>/"],
        *["/", "/subjects/<uuid:pk>/", "/subjects/export.csv", "/subjects/export.xlsx"],
        *["/privacy/subjects/<uuid:pk>/export/", "/attempts/<uuid:pk>/", f"{API}subjects/<code>/"],
    }
