import pytest

from tests.deployment.compose import ComposeSite
from tests.live import LiveSite
from tests.needs import ROOT

SET_UPS = [
    pytest.param(LiveSite, id="embedded"),
    pytest.param(ComposeSite, id="compose", marks=pytest.mark.needs("postgresql", "redis")),
]


@pytest.fixture(scope="module", params=SET_UPS)
def deployed(request, tmp_path_factory):
    """Each set-up in turn, with subject A enrolled as synthetic hand 1, and `.admin` to call it."""
    sabotage = {
        "DJANGO_SETTINGS_MODULE": "tests.deployment.sabotage_settings",
        "PYTHONPATH": str(ROOT),
    }
    with request.param(tmp_path_factory.mktemp("site"), **sabotage) as site:
        site.admin = site.api()
        site.admin.enrol("A", 1)
        yield site
