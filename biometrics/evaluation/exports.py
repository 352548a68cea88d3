"""The files of a finished report, besides its scores."""

import json

from biometrics.documents.pdf import write_pdf
from biometrics.documents.workbook import write_workbook
from biometrics.evaluation.layout import document
from biometrics.evaluation.schema import Report


def export(report: Report) -> dict[str, bytes]:
    return {
        "report.pdf": write_pdf(document(report)),
        "report.xlsx": write_workbook(document(report, every_subject=True)),
        "report.json": json.dumps(report, ensure_ascii=False, allow_nan=False, indent=1).encode(),
    }
