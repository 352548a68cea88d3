from handweb.settings import *  # noqa: F403

CELERY_IMPORTS = ["tests.deployment.sabotage"]
