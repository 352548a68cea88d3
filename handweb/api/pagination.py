import sys
from typing import Any

from django.db.models import QuerySet
from rest_framework.exceptions import NotFound
from rest_framework.pagination import Cursor, CursorPagination
from rest_framework.request import Request


class Pages(CursorPagination):
    """Cursors cost the same at any depth, and skip nothing when rows are added meanwhile."""

    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000

    def paginate_queryset(self, *args: Any, **kwargs: Any) -> list[Any] | None:
        try:
            return super().paginate_queryset(*args, **kwargs)
        except ValueError as error:  # The cursor is from a list that is in another order.
            raise NotFound(self.invalid_cursor_message) from error

    def get_ordering(self, request: Request, queryset: QuerySet, view: Any) -> tuple[str, ...]:
        return tuple(map(str, queryset.query.order_by or queryset.model._meta.ordering or ["pk"]))


class ListPages(Pages):
    """Pages of the same shape for a list that the database doesn't sort. A cursor counts rows."""

    offset_cutoff = sys.maxsize

    def paginate_queryset(self, rows: Any, request: Request, view: Any = None) -> list[Any]:
        self.base_url = request.build_absolute_uri()
        self.page_size = self.get_page_size(request) or self.page_size
        cursor = self.decode_cursor(request)
        self._start = cursor.offset if cursor else 0
        self._end = self._start + self.page_size
        self.has_next = self._end < len(rows)
        return rows[self._start : self._end]

    def get_next_link(self) -> str | None:
        return self._link_to(self._end) if self.has_next else None

    def get_previous_link(self) -> str | None:
        return self._link_to(max(self._start - self.page_size, 0)) if self._start else None

    def _link_to(self, row: int) -> str:
        return self.encode_cursor(Cursor(offset=row, reverse=False, position=None))
