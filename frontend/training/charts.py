import math
from collections.abc import Sequence
from typing import Any

from biometrics.documents.axes import WIDTH, Axis, Frame
from biometrics.documents.model import Chart, Line


def loss_chart(results: Sequence[dict[str, Any]], epochs: int) -> Chart | None:
    networks = [result for result in results if "loss" in result]
    if not networks:
        return None
    losses = [loss for network in networks for _, loss in network["loss"]]
    frame = Frame(_decades("Epoch", 1, epochs), _decades("Loss", min(losses), max(losses)), 290)
    marks, legend = list(frame.marks()), []
    for number, network in enumerate(networks, 1):
        points = [frame.at(*point) for point in network["loss"]]
        marks.append(Line(points, f"line series-{number}"))
        legend.append((f"series-{number}", network["title"].removeprefix("Network, ")))
    caption = (
        "The lowest loss so far of each network's best start: 0.9 of the mean squared error and "
        "0.1 of the mean squared weight. A curve that ends steeply needs more epochs."
    )
    return Chart("Loss curves", caption, WIDTH, frame.height, marks, legend)


def _decades(title: str, low: float, high: float) -> Axis:
    powers = range(math.floor(math.log10(low)), math.floor(math.log10(high)) + 1)
    ticks = [(10.0**power, f"{10.0**power:,g}") for power in powers]
    return Axis(title, ticks[0][0], high, ticks, math.log10)
