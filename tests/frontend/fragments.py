"""Reading pages, and sending what the capture control sends."""

import html
import re

from django.urls import reverse
from django.utils.html import strip_tags

from tests.site import DPI

HTMX = {"HX-Request": "true"}


def text_of(response):
    return re.sub(r"\s+", " ", html.unescape(strip_tags(response.text)))


def read(client, route, *arguments, **query):
    """The words on a page."""
    response = client.get(reverse(route, args=arguments), query)
    assert response.status_code == 200
    return text_of(response)


def send(client, route, *arguments, images=(), **fields):
    fields = {"source": "upload", "dpi": DPI, "images": list(images)} | fields
    response = client.post(reverse(route, args=arguments), fields, headers=HTMX)
    assert response.status_code == 200
    return response
