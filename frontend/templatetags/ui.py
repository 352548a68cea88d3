"""The shared components. A tone is good, warn, bad, info or neutral, and brings its own icon."""

from datetime import datetime
from typing import Any

from django import template
from django.contrib.messages.storage.base import Message
from django.forms import BaseForm
from django.template import Context
from django.template.defaultfilters import date, pluralize
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.timezone import localtime

from biometrics.matching import false_match_rate
from frontend.paging import Page

register = template.Library()


@register.simple_tag
def icon(name: str) -> str:
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>',
        static("img/icons.svg"),
        name,
    )


@register.simple_tag
def badge(text: str, tone: str = "neutral") -> str:
    mark = "" if tone == "neutral" else icon(tone)
    return format_html('<span class="badge {}">{}{}</span>', tone, mark, text)


@register.simple_tag
def synthetic(is_synthetic: bool) -> str:
    """The mark on everything that comes from a generated hand."""
    if not is_synthetic:
        return ""
    return format_html('<span class="badge synthetic">{}Synthetic</span>', icon("sparkle"))


@register.simple_block_tag
def notice(content: str, tone: str = "info") -> str:
    return format_html('<div class="notice {}">{}<div>{}</div></div>', tone, icon(tone), content)


@register.simple_block_tag
def nothing(content: str, title: str, picture: str = "hand") -> str:
    """An empty state. Its content says what to do next."""
    return format_html(
        '<div class="empty">{}<strong>{}</strong><div>{}</div></div>', icon(picture), title, content
    )


@register.inclusion_tag("components/stat.html")
def stat(label: str, value: object, note: str = "", url: str = "") -> dict[str, Any]:
    return {"label": label, "value": value, "note": note, "url": url}


@register.inclusion_tag("components/post_button.html")
def post_button(
    url: str, label: str, kind: str = "", confirm: str = "", **fields: object
) -> dict[str, Any]:
    """A button that posts `fields`, after asking the question `confirm` if there is one."""
    return {"url": url, "label": label, "kind": kind, "confirm": confirm, "fields": fields}


@register.inclusion_tag("components/filter_bar.html")
def filter_bar(form: BaseForm) -> dict[str, Any]:
    return {"form": form}


@register.inclusion_tag("components/pager.html")
def pager(page: Page) -> dict[str, Any]:
    return {"page": page}


@register.simple_tag(takes_context=True)
def sortable(context: Context, label: str, field: str) -> str:
    """A column heading that sets `?sort=field`, or `-field` when it is sorted so already."""
    query = context["request"].GET.copy()
    order = {field: "ascending", f"-{field}": "descending"}.get(query.get("sort"))
    query["sort"] = f"-{field}" if order == "ascending" else field
    query.pop("page", None)
    state = format_html(' aria-sort="{}"', order) if order else ""
    return format_html('<th{}><a href="?{}">{}</a></th>', state, query.urlencode(), label)


@register.filter
def when(moment: datetime | None) -> str:
    if not moment:
        return "–"
    local = localtime(moment)
    return format_html(
        '<time datetime="{}">{}</time>', local.isoformat("T", "seconds"), date(local, "j M Y, H:i")
    )


@register.filter
def period(days: int) -> str:
    count, unit = (days // 365, "year") if days and not days % 365 else (days, "day")
    return f"{count:,} {unit}{pluralize(count)}"


@register.filter
def odds(score: float) -> str:
    """The false match rate that a score states, to two figures: "1 in 10,000" for 40."""
    hands = 1 / false_match_rate(min(score, 90))
    return "1 in a billion" if score >= 90 else f"1 in {float(f'{hands:.2g}'):,.0f}"


@register.filter
def signed(number: float) -> str:
    return f"{number:+z.1f}".replace("-", "−")


@register.filter
def spaced(code: str) -> str:
    return code.replace("_", " ")


@register.filter
def tone(message: Message) -> str:
    return {"success": "good", "warning": "warn", "error": "bad"}.get(message.level_tag, "info")
