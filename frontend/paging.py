"""Pages of a long list. Django's paginator counts every row first, which a million makes slow."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest

ROWS_A_PAGE = 50


@dataclass(frozen=True)
class Page:
    """Some rows, and the numbers of the neighbouring pages where there are any."""

    rows: list[Any]
    first_row: int
    previous: int | None
    next: int | None

    def __iter__(self) -> Iterator[Any]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def last_row(self) -> int:
        return self.first_row + len(self.rows) - 1


def paginate(
    request: HttpRequest, rows: QuerySet[Any] | Sequence[Any], size: int = ROWS_A_PAGE
) -> Page:
    """The page that `?page=` asks for, in one query: a spare row tells whether another follows."""
    asked = request.GET.get("page", "")
    number = max(int(asked), 1) if asked.isdecimal() and len(asked) < 9 else 1
    start = (number - 1) * size
    found = list(rows[start : start + size + 1])
    return Page(
        rows=found[:size],
        first_row=start + 1,
        previous=number - 1 or None,
        next=number + 1 if len(found) > size else None,
    )
