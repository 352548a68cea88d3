"""Background work, as database rows that Celery workers claim."""
