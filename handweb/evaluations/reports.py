"""Reading and downloading a finished evaluation."""

from collections.abc import Iterable
from http import HTTPStatus
from pathlib import PurePath

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from biometrics.evaluation.schema import Report
from handweb.audit.log import record
from handweb.errors import Refused
from handweb.evaluations import chunks
from handweb.evaluations.models import Evaluation

EXPORTS = {"pdf": "report.pdf", "json": "report.json", "xlsx": "report.xlsx", "csv": "scores.csv"}
CONTENT_TYPES = {
    "pdf": "application/pdf",
    "json": "application/json",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv; charset=utf-8",
}


def read_report(evaluation: Evaluation) -> Report:
    _require_finished(evaluation)
    return chunks.read_json("report.json", evaluation=evaluation)


def download(evaluation: Evaluation, kind: str, actor: str) -> StreamingHttpResponse:
    _require_finished(evaluation)
    record(actor, "evaluation.exported", evaluation=evaluation.pk, format=kind)
    name = f"evaluation-{evaluation.pk}{'-synthetic' * evaluation.synthetic}-{EXPORTS[kind]}"
    return attachment(name, chunks.pieces(EXPORTS[kind], evaluation=evaluation))


def attachment(name: str, pieces: Iterable[bytes]) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        pieces,
        content_type=CONTENT_TYPES[PurePath(name).suffix[1:]],
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )


def view_names(evaluation: Evaluation, actor: str) -> list[tuple[str, str]]:
    """The subject's code or the file behind each pseudonym, while that is still known."""
    _require_finished(evaluation)
    record(actor, "evaluation.names_viewed", evaluation=evaluation.pk)
    names = chunks.read_json("names", evaluation=evaluation) or {}
    names.update(
        evaluation.participants.exclude(pseudonym="").values_list("pseudonym", "subject__code")
    )
    return sorted(names.items())


def _require_finished(evaluation: Evaluation) -> None:
    if not evaluation.is_finished:
        raise Refused("not_finished", "This evaluation has no report yet.", HTTPStatus.CONFLICT)
