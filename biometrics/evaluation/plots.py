"""A report's charts, drawn once for the page and the PDF."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import NormalDist

import numpy as np

from biometrics.documents.axes import BOTTOM, RIGHT, TOP, WIDTH, Axis, Frame, linear
from biometrics.documents.model import Box, Chart, Dot, Line, Mark, Text
from biometrics.evaluation.schema import MethodFigures, SubjectScores

SERIES = 6
DET_TICKS = (1e-6, 1e-5, 1e-4, 0.001, 0.01, 0.05, 0.2, 0.5)
DET_TOP = 0.6
BINS = 40
ROW = 19
LONGEST_NAME = 13
SCORE_LEGEND = [("genuine", "Own hand (genuine)"), ("impostor", "Others' hands (impostor)")]


def families(methods: Sequence[MethodFigures]) -> list[Sequence[MethodFigures]]:
    """As many as a chart can tell apart. All fourteen fall into ours and each paper's."""
    ends = range(len(methods), 0, -SERIES)
    return [methods[max(end - SERIES, 0) : end] for end in reversed(ends)]


def det(methods: Sequence[MethodFigures]) -> Chart:
    sweep = methods[0]["sweep"]
    frame = Frame(
        _deviates("False match rate", sweep["impostor"]),
        _deviates("False non-match rate", sweep["genuine"]),
        height=320,
    )
    equal = max(frame.across.low, frame.up.low)
    marks = [*frame.marks(), Line([frame.at(equal, equal), frame.at(1, 1)], "gridline")]
    for style, method in _styled(methods):
        marks.append(Line([frame.at(*point) for point in method["det"]], f"line {style}"))
        if method["fmr"] and method["fnmr"]:
            place = frame.at(method["fmr"]["value"], method["fnmr"]["value"])
            marks.append(Dot(*place, f"dot {style}"))
    caption = (
        "Nearer the lower left is better. A dot marks the operating threshold. "
        "Where no error was counted, a curve runs along the edge."
    )
    return Chart("Detection error trade-off", caption, WIDTH, frame.height, marks, _legend(methods))


def _deviates(title: str, trials: int) -> Axis:
    low = min(0.5 / trials, 0.01)
    ticks = [(tick, f"{100 * tick:g}%") for tick in DET_TICKS if tick >= low]
    crowded = len(ticks) > 6
    ticks = [tick for tick in ticks if not (crowded and tick[0] in (1e-5, 1e-6, 0.05))]
    return Axis(title, low, DET_TOP, ticks, NormalDist().inv_cdf)


def cmc(methods: Sequence[MethodFigures]) -> Chart:
    ranks = max(2, *(len(method["cmc"]) for method in methods))
    lowest = min((method["cmc"][0] for method in methods if method["cmc"]), default=0)
    frame = Frame(
        linear("Rank", 1, ranks, finest=1),
        linear("Found by this rank", min(5 * math.floor(20 * lowest), 90), 100, "%"),
        height=320,
    )
    marks = list(frame.marks())
    for style, method in _styled(methods):
        if points := [frame.at(rank, 100 * found) for rank, found in enumerate(method["cmc"], 1)]:
            marks += [Line(points, f"line {style}"), Dot(*points[0], f"dot {style}")]
    caption = "How often a person's own hand was among the best so many. Higher is better."
    return Chart("Cumulative match", caption, WIDTH, frame.height, marks, _legend(methods))


def _styled(methods: Sequence[MethodFigures]) -> Iterator[tuple[str, MethodFigures]]:
    return ((f"series-{number}", method) for number, method in enumerate(methods, 1))


def _legend(methods: Sequence[MethodFigures]) -> list[tuple[str, str]]:
    return [(style, method["title"]) for style, method in _styled(methods)]


def histogram(method: MethodFigures) -> Chart:
    sweep = method["sweep"]
    frame = Frame(_score_axis(method), Axis("", 0, 1), height=260, left=RIGHT)
    last = len(sweep["thresholds"]) - 1
    stride = math.ceil(last / BINS)
    edges = [*range(0, last - stride // 2, stride), last]
    below = {
        "genuine": np.array(sweep["false_non_matches"])[edges],
        "impostor": sweep["impostor"] - np.array(sweep["false_matches"])[edges],
    }
    marks = list(frame.marks())
    floor, totals = frame.y(0), (sweep["genuine"], sweep["impostor"])
    for (style, counts), total in zip(below.items(), totals, strict=True):
        bars = np.diff([0, *counts[1:-1], total])
        outline = []
        for (start, end), bar in zip(pairwise(edges), bars, strict=True):
            left, right = (frame.x(sweep["thresholds"][at]) for at in (start, end))
            top = frame.y(math.sqrt(bar / bars.max()))
            marks.append(Box(left, top, right - left, floor - top, f"area {style}"))
            outline += [(left, top), (right, top)]
        marks.append(Line(outline, f"line {style}"))
    marks += _threshold(frame, method)
    caption = (
        f"{sweep['genuine']:,} genuine and {sweep['impostor']:,} impostor scores. Heights are "
        "square roots of counts, scaled to each peak, so that the rare scores show. The end bars "
        "take in the scores beyond them."
    )
    return Chart("Scores", caption, WIDTH, frame.height, marks, SCORE_LEGEND)


def subjects(method: MethodFigures, hands: Sequence[SubjectScores], title: str) -> Chart:
    height = TOP + ROW * max(len(hands), 3) + BOTTOM
    frame = Frame(_score_axis(method), Axis("", 0, 1), height, left=104)
    marks = list(frame.marks())
    for row, hand in enumerate(hands):
        y, name = TOP + ROW * (row + 0.5), hand["subject"]
        name = name if len(name) <= LONGEST_NAME else f"…{name[1 - LONGEST_NAME :]}"
        style = "label" if hand["weak"] else ""
        marks.append(Text(frame.left - 10, y + 4, "▲ " * hand["weak"] + name, "end", style))
        usual, highest = map(frame.x, hand["impostor"])
        marks.append(Line([(usual, y), (highest, y)], "line impostor"))
        marks.append(Dot(highest, y, "hollow impostor"))
        lowest, usual, highest = map(frame.x, hand["genuine"])
        marks.append(Line([(lowest, y), (highest, y)], "line genuine"))
        marks.append(Dot(usual, y, "dot genuine"))
    marks += _threshold(frame, method)
    caption = (
        "Own scores from lowest to highest, with a dot at the median; others' from median to "
        "highest. ▲ marks a weak hand: it had an error, or the two ranges meet."
    )
    return Chart(title, caption, WIDTH, height, marks, SCORE_LEGEND)


def _score_axis(method: MethodFigures) -> Axis:
    thresholds = method["sweep"]["thresholds"]
    return linear("Score", thresholds[0], thresholds[-1])


def _threshold(frame: Frame, method: MethodFigures) -> list[Mark]:
    x = frame.x(method["threshold"])
    return [
        Line([(x, TOP - 4), (x, frame.y(0))], "threshold"),
        Text(
            min(max(x, 50), WIDTH - 50),
            TOP - 9,
            f"Threshold {method['threshold']:.3g}",
            style="label marker",
        ),
    ]
