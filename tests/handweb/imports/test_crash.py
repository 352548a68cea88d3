import os
import signal
from collections import Counter

import pytest

from tests.handweb.imports.uploads import scans_of, zipped
from tests.live import LiveSite, wait_until
from tests.site import DPI

PEOPLE = 40


@pytest.mark.slow
def test_killing_the_whole_site_in_mid_import_loses_and_doubles_nothing(tmp_path):
    files = {}
    for number in range(PEOPLE):
        files |= scans_of(f"P{number}", number)
    with LiveSite(tmp_path) as site:
        api = site.api()
        options = {"consented": True, "dpi": DPI}
        batch = api.post("imports/", options, files={"archive": zipped(files)}).json()["id"]
        # Not by the API, which would wait for the job.
        site.shell(
            "from handweb.imports.running import start_import;"
            "start_import(Import.objects.get(), 'command')"
        )
        wait_until(lambda: api.get("enrolments/").json()["results"])
        os.killpg(site.process.pid, signal.SIGKILL)
    assert 0 < int(site.shell("print(Sample.objects.count())")) < len(files)

    with site:
        wait_until(lambda: api.get(f"imports/{batch}/").json()["state"] == "finished", 300)
        assert api.get(f"imports/{batch}/").json()["tally"]["files"] == {"enrolled": len(files)}
        enrolments = api.get("enrolments/").json()["results"]
    assert Counter((each["state"], len(each["takes"])) for each in enrolments) == {
        ("enrolled", 3): PEOPLE
    }
    assert len(list(site.data.glob("files/scan/*/*"))) == len(files)
