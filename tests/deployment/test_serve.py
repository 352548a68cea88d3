import os
import re
import signal
import socket

import pytest

from tests.live import Api, LiveSite


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--host", "0.0.0.0"], "only under TLS"),
        (["--certificate", "missing.pem"], "can't be used"),
    ],
)
def test_the_network_is_not_opened_without_tls(tmp_path, arguments, message):
    result = LiveSite(tmp_path).run("serve", *arguments, check=False)
    assert (result.returncode, message in result.stderr) == (2, True)


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = LiveSite(tmp_path).run("serve", "--port", taken.getsockname()[1], check=False)
    assert (result.returncode, "already in use" in result.stderr) == (1, True)


@pytest.mark.slow
@pytest.mark.parametrize("size", [200_000, 30_000_000])
def test_an_upload_that_is_refused_unread_gets_its_answer_and_so_does_the_next_call(live, size):
    api = Api(live, "revoked")
    answers = [api.post("identify/", files={"image": bytes(size)}) for _ in range(10)]
    assert {answer.status_code for answer in answers} == {401}


@pytest.mark.slow
def test_ctrl_c_stops_everything_and_a_lost_key_stops_the_next_start(tmp_path):
    with LiveSite(tmp_path) as site:
        (browser := Api(site, "")).get(site.url)
        logged = len(site.log.read_text())
        os.killpg(site.process.pid, signal.SIGINT)
        assert site.process.wait(60) == 0
        assert site.pids() == []
        browser.close()
    farewell = site.log.read_text()[logged:]
    assert "Stopping" in farewell
    assert not re.search("Traceback|ERROR|worker:", farewell)

    (site.keys / "site.key").unlink()
    result = site.run(*site.arguments, check=False)
    assert (result.returncode, "key is missing" in result.stderr) == (1, True)
    assert not (site.keys / "site.key").exists()
