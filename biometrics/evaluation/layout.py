"""A report laid out in sections. The pages, the PDF and the workbook all show these."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from biometrics.documents.model import Block, Cell, Document, Figure, Section, Table
from biometrics.evaluation import plots
from biometrics.evaluation.glossary import GLOSSARY
from biometrics.evaluation.schema import (
    SMALLEST_GROUP,
    Count,
    Finding,
    GroupRates,
    MethodFigures,
    Rate,
    Report,
    SubjectScores,
)
from biometrics.evaluation.summary import SYNTHETIC
from biometrics.evaluation.wording import counted, headline, interval

WEAKEST_DRAWN = 10
PAPER_FORM = (
    "These tables keep the paper's form, without intervals. Read 0.00 and 100.00 as “no error was "
    "counted”, and see the report's results for the bounds that so many people allow."
)
HOW_TO_READ = "Under each rate are its 95% confidence interval and its counts."


def document(report: Report, every_subject: bool = False) -> Document:
    """`every_subject` adds a row for each hand under each method, which is too long to print."""
    methods = report["methods"]
    sections = [results(report), curves(methods), *study(report)]
    for method in methods:
        weakest = plots.subjects(method, method["subjects"][:WEAKEST_DRAWN], "Weakest hands")
        sections.append(Section(method["title"], [plots.histogram(method), weakest]))
    people = [groups(methods), *([subjects(methods)] if every_subject else [])]
    sections += [Section("For whom", people), data(report), provenance(report)]
    created = datetime.fromisoformat(report["created"])
    return Document(
        "Evaluation report",
        f"{report['data']['name']} · {created.day} {created:%B %Y, %H:%M} UTC",
        SYNTHETIC if report["synthetic"] else "",
        report["summary"],
        report["notes"],
        sections,
    )


def figure(rate: Rate | None, *kinds: str) -> Figure | None:
    """`kinds` name the counts, if there are several."""
    if rate is None:
        return None
    numbers: dict[str, Any] = {"": rate["value"], "low": rate["low"], "high": rate["high"]}
    for kind, count in zip(kinds or ("count",), rate["counts"], strict=True):
        numbers |= {kind: count["count"], f"{kind} of": count["of"]}
    return Figure(headline(rate), [interval(rate), counted(*rate["counts"])], numbers)


def _count(count: Count) -> Figure:
    return Figure(counted(count), (), {"": count["count"], "of": count["of"]})


def results(report: Report) -> Section:
    methods, settings = report["methods"], report["settings"]
    both = "false matches", "false non-matches"
    verification = Table(
        "Verification",
        ["Method", "Threshold", "FMR", "FNMR", "FAR", "FRR"],
        [
            [m["title"], m["threshold"], *map(figure, (m["fmr"], m["fnmr"], m["far"], m["frr"]))]
            for m in methods
        ],
        f"At the operating threshold. FAR and FRR count refused images too. {HOW_TO_READ}",
    )
    separation = Table(
        "Separation",
        ["Method", "EER", "At threshold", "Minimum DCF"],
        [
            [
                m["title"],
                figure(m["eer"], *both),
                m["eer_threshold"],
                figure(m["minimum_dcf"], *both),
            ]
            for m in methods
        ],
        "At thresholds chosen with hindsight. The counts are false matches, then false "
        f"non-matches. DCF weighs them {settings['false_match_cost']:g} to "
        f"{settings['false_non_match_cost']:g}, with {settings['genuine_prior']:g} of claims true.",
    )
    identification = Table(
        "Identification and strangers",
        ["Method", "Rank 1", "Rank 5", "FNIR", "FPIR", "Strangers' FMR"],
        [
            [
                m["title"],
                *map(figure, (m["rank_1"], m["rank_5"], m["fnir"], m["fpir"], m["stranger_fmr"])),
            ]
            for m in methods
        ],
        f"Ranks are among up to {methods[0]['gallery_size']:,} hands. For the rest, a third of the "
        f"people at a time are strangers, and up to {methods[0]['open_gallery_size']:,} hands "
        "are enrolled.",
    )
    return Section("Results", [verification, separation, identification])


def curves(methods: Sequence[MethodFigures]) -> Section:
    families = plots.families(methods)
    return Section("Curves", [plot(each) for each in families for plot in (plots.det, plots.cmc)])


def study(report: Report) -> list[Section]:
    if (run := report["study"]) is None:
        return []
    tables = [
        Table(t["title"], t["header"], [list(map(_aligned, row)) for row in t["rows"]], t["note"])
        for t in run["tables"]
    ]
    return [Section(run["title"], [*run["notes"], PAPER_FORM, *tables])]


def _aligned(cell: Cell) -> Cell:
    if not isinstance(cell, float):
        return cell
    return Figure(f"{cell:.2f}" if cell == round(cell, 2) else str(cell), (), {"": cell})


def groups(methods: Sequence[MethodFigures]) -> Table:
    table = Table(
        "By sex, age and group",
        ["Group", "People", "FNMR", "FMR"],
        [],
        f"By who presents the hand. Groups of under {SMALLEST_GROUP} people are left out.",
        f"No sex, age band or group is known for as many as {SMALLEST_GROUP} people.",
    )
    return _for_each(methods, table, lambda method: map(_group_row, method["groups"]))


def _group_row(group: GroupRates) -> list[Cell]:
    name = f"{group['attribute'].capitalize()}: {group['value']}"
    return [name, group["people"], figure(group["fnmr"]), figure(group["fmr"])]


def subjects(methods: Sequence[MethodFigures]) -> Table:
    header = ["Subject", "Weak", "Lowest own", "Highest other", "Rejected", "Others accepted"]
    table = Table("Each hand", header, [])
    return _for_each(methods, table, lambda method: map(_subject_row, method["subjects"]))


def _subject_row(hand: SubjectScores) -> list[Cell]:
    scores = hand["genuine"][0], hand["impostor"][1]
    errors = map(_count, (hand["false_non_matches"], hand["false_matches"]))
    return [hand["subject"], "yes" * hand["weak"], *scores, *errors]


def _for_each(
    methods: Sequence[MethodFigures],
    table: Table,
    rows_of: Callable[[MethodFigures], Iterable[list[Cell]]],
) -> Table:
    """Fill a table, with a column for the method if there are several."""
    if len(methods) == 1:
        return replace(table, rows=list(rows_of(methods[0])))
    rows = [[method["title"], *row] for method in methods for row in rows_of(method)]
    return replace(table, header=["Method", *table.header], rows=rows)


def data(report: Report) -> Section:
    facts = report["data"]
    rates = figure(facts["failure_to_acquire"]), figure(facts["failure_to_enrol"])
    blocks: list[Block] = [
        Table(
            "Acquisition",
            [
                "Images",
                "Synthetic",
                "People",
                "People tested",
                "Failure to acquire",
                "Failure to enrol",
            ],
            [
                [
                    facts["images"],
                    facts["synthetic_images"],
                    facts["people"],
                    facts["people_tested"],
                    *rates,
                ]
            ],
            HOW_TO_READ,
        )
    ]
    if facts["collection"]:
        rows = [(e.capitalize(), why.replace("_", " "), n) for e, why, n in facts["collection"]]
        blocks.append(Table("During collection", ["Event", "Reason", "Times"], rows))
    blocks += [
        _findings(
            "Suspected label errors",
            report["suspects"],
            "These stay in the figures as they are labelled.",
            "None was found. Scores are searched for them only if the fused matcher is run.",
        ),
        _findings(
            "Exclusions",
            report["exclusions"],
            "A subject with too few images still serves as a stranger.",
            "Nothing was left out, and no image was repeated.",
        ),
    ]
    return Section("Data", blocks)


def _findings(title: str, findings: Sequence[Finding], note: str, empty: str) -> Table:
    rows = [[finding["what"], finding["name"], finding["detail"]] for finding in findings]
    return Table(title, ["What", "Which", "Detail"], rows, note, empty)


def provenance(report: Report) -> Section:
    facts, timing = report["data"], report["timing"]
    described = {
        "Data": facts["name"],
        "Source": facts["source"] or "Not stated",
        "Reading": facts["reading"],
        "Protocol": report["protocol"],
    }
    chosen = {name: value for name, value in report["settings"].items() if value not in ("", None)}
    described["Methods"] = ", ".join(chosen.pop("methods"))
    described["Seed"] = str(chosen.pop("seed"))
    described["Settings"] = ", ".join(
        f"{name.replace('_', ' ')} {str(value).lower().removesuffix('.0')}"
        for name, value in chosen.items()
    )
    described["Versions"] = ", ".join(f"{name} {v}" for name, v in report["versions"].items())
    times: list[list[Cell]] = [
        [method["title"], spent["seconds_per_fit"], _milliseconds(spent["seconds_per_comparison"])]
        for method, spent in zip(report["methods"], timing["methods"], strict=True)
    ]
    per_image = _milliseconds(timing["seconds_per_image"])
    return Section(
        "Method",
        [
            Table("Data, protocol and versions", ["Item", "Value"], list(described.items())),
            Table("Checksums", ["Of", "SHA-256"], list(report["checksums"].items())),
            Table(
                "Timing",
                ["Method", "Training (s)", "One comparison (ms)"],
                times,
                "Processor time, which differs from run to run."
                + (f" Reading and measuring an image took {per_image:g} ms." if per_image else ""),
            ),
            Table(
                "Terms",
                ["Term", "Meaning"],
                list(GLOSSARY.items()),
                "The terms follow ISO/IEC 19795-1. No conformance to that standard is claimed.",
            ),
        ],
    )


def _milliseconds(seconds: float | None) -> float | None:
    return None if seconds is None else float(f"{1000 * seconds:.2g}")
