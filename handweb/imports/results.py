"""An import's outcomes, counted and as a table."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import Count
from django.http import StreamingHttpResponse

from biometrics.tables import Cell
from handweb.audit.log import record
from handweb.downloads import attachment, csv_pieces
from handweb.imports.models import Import, Line, Outcome

EXPECTED = {
    Outcome.REGISTERED: "To register",
    Outcome.UPDATED: "To update",
    Outcome.ENROLLED: "To check and enrol",
    Outcome.WAITING: "Waiting",
}


@dataclass(frozen=True)
class Tally:
    """By outcome: in a preview the one expected, and from then on only what has happened."""

    people: Counter[str]
    files: Counter[str]
    pending: int
    without_consent: int


def tally(batch: Import) -> Tally:
    people: Counter[str] = Counter()
    files: Counter[str] = Counter()
    pending, without_consent, is_preview = 0, 0, batch.state == Import.State.PREVIEW
    kinds = batch.people.order_by().values_list("outcome", "pending", "lacks_consent")
    for outcome, is_pending, lacks_consent, count in kinds.annotate(Count("pk")):
        people[outcome] += count * (is_preview or not is_pending)
        pending += count * is_pending
        without_consent += count * lacks_consent
    for outcome, is_pending, count in (
        batch.files.order_by().values_list("outcome", "pending").annotate(Count("pk"))
    ):
        files[outcome] += count * (is_preview or not is_pending)
        pending += count * is_pending
    return Tally(+people, +files, pending, without_consent)


def outcome_label(outcome: str, pending: bool) -> str:
    known = Outcome(outcome)
    return EXPECTED.get(known, known.label) if pending else known.label


def result_rows(batch: Import) -> Iterator[list[Cell]]:
    def outcome(line: Line) -> str:
        return outcome_label(line.outcome, line.pending)

    yield ["row", "file", "code", "outcome", "problem", "message"]
    for person in batch.people.iterator():
        note = "Waits for consent." if person.lacks_consent else ""
        message = f"{person.message} {note}".strip()
        yield [person.row, "", str(person), outcome(person), person.problem, message]
    for file in batch.files.select_related("person").iterator():
        yield [None, str(file), str(file.person or ""), outcome(file), file.problem, file.message]


def download_results(batch: Import, actor: str) -> StreamingHttpResponse:
    record(actor, "import.results_exported", batch=batch.pk)
    return attachment("import-results.csv", csv_pieces(result_rows(batch)))
