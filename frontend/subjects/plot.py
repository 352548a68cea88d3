"""A subject's scores over time, beside other people's, on one scale. Places are percentages."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from frontend.recognition.evidence import place_score
from handweb.recognition.models import Attempt

BINS_A_GRIDLINE = 5


@dataclass(frozen=True)
class Dot:
    x: float
    y: float
    attempt: Attempt


@dataclass(frozen=True)
class Bar:
    y: float
    height: float
    width: float
    count: int
    low: float
    high: float


@dataclass(frozen=True)
class ScorePlot:
    gridlines: list[tuple[float, int]]
    threshold_y: float
    extrapolated_y: float
    dots: list[Dot]
    times: list[tuple[float, datetime]]
    time_format: str
    bars: list[Bar]


def plot_scores(
    attempts: Sequence[Attempt], others: Sequence[float], threshold: float, measured_up_to: float
) -> ScorePlot:
    highest = max([1.25 * threshold, *others, *(attempt.score or 0 for attempt in attempts)])
    # Gridlines at 0, 10, 40, 90, 160 and so on are evenly spaced on this scale.
    steps = int(math.sqrt(highest / 10)) + 1
    top = 10 * steps**2

    def y(score: float) -> float:
        return round(100 - place_score(score, top), 1)

    moments = sorted(attempt.created_at for attempt in attempts)
    span = moments[-1] - moments[0] if moments else timedelta()

    def x(moment: datetime) -> float:
        return round(12 + 74 * (moment - moments[0]) / span, 2) if span else 50

    counts, edges = np.histogram(others, top * np.linspace(0, 1, BINS_A_GRIDLINE * steps + 1) ** 2)
    labelled = [moments[0] + span * share for share in (0, 0.5, 1)] if span else moments[:1]
    return ScorePlot(
        gridlines=[(y(10 * step**2), 10 * step**2) for step in range(steps + 1)],
        threshold_y=y(threshold),
        extrapolated_y=y(measured_up_to),
        dots=[Dot(x(attempt.created_at), y(attempt.score or 0), attempt) for attempt in attempts],
        times=[(x(moment), moment) for moment in labelled],
        time_format=_time_format(span),
        bars=[
            # The few high scores are the ones that matter, so no bar is too short to see.
            Bar(y(high), y(low) - y(high), max(100 * count / counts.max(), 4), count, low, high)
            for count, low, high in zip(counts.tolist(), edges, edges[1:], strict=False)
            if count
        ],
    )


def _time_format(span: timedelta) -> str:
    """Fine enough that no two of the three labels read the same."""
    if not span or span > timedelta(days=2):
        return "j M y"
    return "D H:i" if span > timedelta(minutes=2) else "H:i:s"
