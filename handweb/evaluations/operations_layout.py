"""An operations report as a document, and as files."""

import json
from typing import Any

from django.http import StreamingHttpResponse

from biometrics.documents.model import Document, Section, Table
from biometrics.documents.workbook import write_workbook
from biometrics.evaluation.wording import percent
from biometrics.tables import write_csv
from handweb.audit.log import record
from handweb.downloads import attachment
from handweb.evaluations.models import OperationsReport
from handweb.evaluations.operations import COUNTS

CAUTIONS = (
    "These are decisions, not errors: the site can't know whether a rejected person was the right "
    "one. An evaluation measures errors.",
    "The attempts of people who had been erased when this report was made are not counted.",
)
TERMS = (
    "A rejection is a verification that didn't match. Unknown is an identification that found "
    "nobody. A refusal asked for another try and decided nothing."
)


def document(report: OperationsReport) -> Document:
    content = report.content
    total, changes = content["total"], content["changes"]
    synthetic = f"SYNTHETIC DATA. {total['synthetic']:,} of these attempts used generated hands."
    refusals = [
        (row["station"], row["problem"].replace("_", " "), row["count"])
        for row in content["refusals"]
    ]
    facts = {
        "Data": f"Every attempt from {report} ({content['time_zone']} time)",
        "Made": f"{report.created_at:%Y-%m-%d %H:%M} UTC, by handweb {content['handweb']}",
        "SHA-256 of the counts": content["checksum"],
    }
    tables = [
        _counts("By station", "Station", content["stations"], TERMS),
        Table("Refusals", ["Station", "Reason", "Times"], refusals, empty="Nothing was refused."),
        _counts("By method and model", "Decided by", content["deciders"]),
        Table(
            "Changes of model or threshold",
            ["When", "Change", "By"],
            [(change["at"], change["change"], change["by"]) for change in changes],
            empty="Neither changed in this period.",
        ),
        Table("About this report", ["Item", "Value"], list(facts.items())),
    ]
    summary = [_in_words(report), f"Changes of model or threshold: {len(changes):,}."]
    warning = synthetic if total["synthetic"] else ""
    sections = [Section("Counts", tables)]
    return Document("Operations report", str(report), warning, summary, CAUTIONS, sections)


def _in_words(report: OperationsReport) -> str:
    total = report.content["total"]

    def share(count: str) -> str:
        some = 0 < total[count] < total["attempts"]
        return f"{total[count]:,}" + (
            f" ({percent(total[count] / total['attempts'])})" if some else ""
        )

    if not total["attempts"]:
        return f"From {report} nobody tried to be recognised."
    return (
        f"From {report}, the site answered {total['attempts']:,} attempts. Matched: "
        f"{share('matches')}. Rejected: {share('rejections')}. Found nobody: {share('unknown')}. "
        f"Asked to try again: {share('refusals')}."
    )


def _counts(title: str, heading: str, rows: list[dict[str, Any]], note: str = "") -> Table:
    cells = [[row["name"], *(row[count] for count in COUNTS)] for row in rows]
    return Table(title, [heading, *map(str.capitalize, COUNTS)], cells, note, "There were none.")


def download(report: OperationsReport, kind: str, actor: str) -> StreamingHttpResponse:
    from biometrics.documents.pdf import write_pdf

    record(actor, "operations.exported", report=report.pk, format=kind)
    laid_out = document(report)
    if kind == "json":
        notes = {"warning": laid_out.warning, "notes": [*CAUTIONS, TERMS]}
        data = json.dumps(report.content | notes, indent=1, sort_keys=True).encode()
    elif kind == "csv":
        about = " ".join(
            [laid_out.warning, *laid_out.summary, *CAUTIONS, report.content["checksum"]]
        )
        rows = [[row["name"], *(row[c] for c in COUNTS)] for row in report.content["stations"]]
        total = ["All", *(report.content["total"][count] for count in COUNTS), about.strip()]
        data = write_csv([["station", *COUNTS, "about"], total, *([*row, ""] for row in rows)])
    else:
        data = (write_pdf if kind == "pdf" else write_workbook)(laid_out)
    return attachment(f"operations-{report.first_day}-to-{report.last_day}.{kind}", [data])
