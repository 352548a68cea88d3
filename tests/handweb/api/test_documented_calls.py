import os
import re
import subprocess

import pytest

from tests.needs import ROOT
from tests.site import hand_image


@pytest.mark.slow
def test_the_curl_examples_run_as_they_are_written(live, tmp_path):
    names = [f"{kind}{number}.jpg" for kind in ("scan", "probe") for number in (1, 2, 3)]
    for placement, name in enumerate(names):
        (tmp_path / name).write_bytes(hand_image(1, placement))
    examples = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "api.md").read_text(), re.DOTALL)
    api = live.api()
    result = subprocess.run(
        ["sh", "-ec", "".join(examples)],
        cwd=tmp_path,
        env=os.environ | {"API": f"{live.url}/api/v1", "KEY": api.key, "no_proxy": "*"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout
    # Two calls, the list of them, and one call with its retry.
    assert result.stdout.count('"decision":"match"') == 6
    assert api.get("subjects/P017/").status_code == 404
