"""Figures as people read them. No rate is ever called 0% or 100%: it is given as a bound."""

import math
from collections.abc import Callable

from biometrics.evaluation.schema import Count, Rate


def percent(fraction: float, rounding: Callable[[float], int] = round) -> str:
    """With two significant digits, counted from the nearer of 0% and 100%."""
    nearer = min(fraction, 1 - fraction) if fraction <= 1 else fraction
    places = max(0, 1 - math.floor(math.log10(100 * nearer))) if nearer > 0 else 0
    return f"{rounding(round(100 * fraction * 10**places, 6)) / 10**places:,.{places}f}%"


def headline(rate: Rate) -> str:
    if rate["value"] == 0:
        return f"< {percent(rate['high'], math.ceil)}"
    if rate["value"] == 1:
        return f"> {percent(rate['low'], math.floor)}"
    return percent(rate["value"])


def counted(*counts: Count) -> str:
    return ", ".join(f"{count['count']:,}/{count['of']:,}" for count in counts)


def interval(rate: Rate) -> str:
    low, high = percent(rate["low"], math.floor), percent(rate["high"], math.ceil)
    if rate["value"] in (0, 1):
        return "95% bound"
    if rate["low"] == 0:
        return f"under {high}" if rate["high"] != 1 else "anything"
    return f"over {low}" if rate["high"] == 1 else f"{low[:-1]}–{high}"


def in_a_sentence(rate: Rate, what: str) -> str:
    """Such as "3 of 42 tries (7.1%; likely 2.0–15%)"."""
    count, of = rate["counts"][0]["count"], rate["counts"][0]["of"]
    if count == 0:
        return f"none of {of:,} {what} (likely under {percent(rate['high'], math.ceil)})"
    if count == of:
        return f"all {of:,} {what} (likely over {percent(rate['low'], math.floor)})"
    return f"{count:,} of {of:,} {what} ({headline(rate)}; likely {interval(rate)})"


def duration(seconds: float) -> str:
    for unit, length in (("hours", 3600), ("minutes", 60)):
        if seconds >= 1.5 * length:
            return f"about {seconds / length:.0f} {unit}"
    return "about a minute" if seconds >= 40 else "under a minute"
