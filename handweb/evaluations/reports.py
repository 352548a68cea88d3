"""Reading and downloading a finished evaluation."""

from http import HTTPStatus

from django.http import StreamingHttpResponse

from biometrics.evaluation.schema import Report
from handweb.audit.log import record
from handweb.downloads import attachment
from handweb.errors import Refused
from handweb.evaluations import chunks
from handweb.evaluations.models import Evaluation

EXPORTS = {"pdf": "report.pdf", "json": "report.json", "xlsx": "report.xlsx", "csv": "scores.csv"}


def read_report(evaluation: Evaluation) -> Report:
    _require_finished(evaluation)
    return chunks.read_json("report.json", evaluation=evaluation)


def download(evaluation: Evaluation, kind: str, actor: str) -> StreamingHttpResponse:
    _require_finished(evaluation)
    record(actor, "evaluation.exported", evaluation=evaluation.pk, format=kind)
    name = f"evaluation-{evaluation.pk}{'-synthetic' * evaluation.synthetic}-{EXPORTS[kind]}"
    return attachment(name, chunks.pieces(EXPORTS[kind], evaluation=evaluation))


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
