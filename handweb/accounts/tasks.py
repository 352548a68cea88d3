from django.contrib.sessions.backends.db import SessionStore

from handweb.jobs.registry import periodic


@periodic(seconds=3600)
def delete_expired_sessions() -> None:
    SessionStore.clear_expired()
