from hypothesis import settings

from handweb.cli import use_one_thread

pytest_plugins = ["tests.needs", "tests.sane", "tests.site", "tests.live"]

use_one_thread()

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=50)
settings.load_profile("seeded")
