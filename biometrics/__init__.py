"""The science of handweb, as a typed library with no Django, Celery or database."""
