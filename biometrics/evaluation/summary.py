"""The report in plain language."""

from collections import Counter
from collections.abc import Iterator

from biometrics.evaluation.schema import MethodFigures, Report
from biometrics.evaluation.wording import headline, in_a_sentence

SYNTHETIC = (
    "SYNTHETIC DATA. Generated hands show that the software works. They say nothing about its "
    "accuracy on people."
)
# Python's csv module reads no cell over 131,072 characters, and Excel none over 32,767.
NAMED_IN_SCORES = 200


def summarise(report: Report) -> list[str]:
    data, methods = report["data"], report["methods"]
    first = methods[0]
    tested = f"This test used {data['images']:,} images of {data['people']:,} people."
    if refused := data["failure_to_acquire"]:
        tested += f" The software refused {in_a_sentence(refused, 'images')}."
    if untested := data["people"] - data["people_tested"]:
        tested += f" People with too few images to be tested against themselves: {untested:,}."
    paragraphs = [tested, " ".join(_verifying(first)), " ".join(_identifying(first))]
    paragraphs.append(" ".join(_for_whom(first)))
    if len(methods) > 1:
        paragraphs.append(_compared(methods))
    paragraphs.append(
        "“Likely” gives the 95% confidence interval: how far a rate might move with other people "
        "like these, under the same conditions."
    )
    return [paragraph for paragraph in paragraphs if paragraph]


def _verifying(method: MethodFigures) -> Iterator[str]:
    yield f"These figures are for “{method['title']}” at threshold {method['threshold']:.3g}."
    if method["fnmr"] and method["fmr"]:
        yield f"It turned the right person away in {in_a_sentence(method['fnmr'], 'tries')},"
        yield f"and accepted the wrong person in {in_a_sentence(method['fmr'], 'tries')}."
    if method["frr"] and method["frr"] != method["fnmr"]:
        failed = in_a_sentence(method["frr"], "tries")
        yield f"With refused images counted, the right person failed in {failed}."


def _identifying(method: MethodFigures) -> Iterator[str]:
    if method["rank_1"]:
        yield (
            f"In a search among {method['gallery_size']:,} enrolled hands, the person's own "
            f"came first in {in_a_sentence(method['rank_1'], 'tries')}."
        )
    if method["fpir"]:
        searches = in_a_sentence(method["fpir"], "searches")
        yield f"Someone who had never enrolled was taken for an enrolled person in {searches}."


def _for_whom(method: MethodFigures) -> Iterator[str]:
    hands = method["subjects"]
    if rejected := sum(hand["false_non_matches"]["count"] > 0 for hand in hands):
        yield f"The false rejections fell on {rejected:,} of {len(hands):,} hands."
    rates = [(group, rate) for group in method["groups"] if (rate := group["fnmr"])]
    worse = {
        f"{group['attribute']} “{group['value']}” ({headline(rate)})": None
        for group, rate in rates
        for other, its in rates
        if other["attribute"] == group["attribute"] and rate["low"] > its["high"]
    }
    if worse:
        yield f"These groups were turned away clearly more than another: {', '.join(worse)}."
    elif len(rates) > len({group["attribute"] for group, _ in rates}):
        yield (
            "No group by sex, age or membership was turned away clearly more than another, though "
            "a test of this size can miss a difference."
        )
    else:
        yield "There are too few people of known sex, age or group to compare such groups."


def _compared(methods: list[MethodFigures]) -> str:
    best = min(methods, key=lambda method: method["eer"]["value"])
    close = sum(m is not best and m["eer"]["low"] <= best["eer"]["high"] for m in methods)
    overlap = f"overlaps those of {close} of the others" if close else "overlaps no other's"
    return (
        f"Of {len(methods)} methods, the lowest equal error rate, at which both kinds of mistake "
        f"are as frequent, was {headline(best['eer'])}: {best['title']}. Its interval {overlap}."
    )


def about(report: Report) -> str:
    """What the score file says of itself, on one line."""

    def listed(facts: dict) -> str:
        return ", ".join(f"{name} {value}" for name, value in facts.items())

    data, exclusions = report["data"], report["exclusions"]
    counts = listed(Counter(finding["what"].lower() + ":" for finding in exclusions))
    names = ", ".join(finding["name"][:100] for finding in exclusions[:NAMED_IN_SCORES])
    names += ", and the rest in the report" * (len(exclusions) > NAMED_IN_SCORES)
    statements = [
        *([SYNTHETIC] if report["synthetic"] else []),
        f"Data: {data['name']}. {data['source']} {data['reading']}",
        f"Protocol: {report['protocol']}",
        f"Exclusions: {f'{counts} ({names})' if exclusions else 'none'}",
        f"Seed: {report['settings']['seed']}",
        f"Versions: {listed(report['versions'])}",
        f"Checksums: {listed(report['checksums'])}",
    ]
    return " ".join(" | ".join(statements).split())
