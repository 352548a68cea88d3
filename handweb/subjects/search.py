"""Finding people however their name is typed. SQLite itself ignores the case of A to Z alone."""

import unicodedata
from typing import Any

from django.db import models


def folded(text: str) -> str:
    """The text without capitals or accents."""
    letters = unicodedata.normalize("NFKD", text).casefold()
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


class SearchTextField(models.TextField):
    """Filled in as its row is written, by `bulk_create` too."""

    def pre_save(self, model_instance: Any, add: bool) -> str:
        model_instance.refresh_search_text()
        return getattr(model_instance, self.attname)
