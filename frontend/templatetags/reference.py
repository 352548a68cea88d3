from django import template
from django.utils.html import format_html, format_html_join

register = template.Library()


@register.filter
def with_code(text: str) -> str:
    """Text in which whatever stands between backticks is set as code."""
    parts = enumerate(text.split("`"))
    marked = ([format_html("<code>{}</code>", part) if at % 2 else part] for at, part in parts)
    return format_html_join("", "{}", marked)
