"""Nothing acknowledged is lost or doubled, and no job hangs, on either set-up."""

import os
import resource
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import requests

from tests.deployment.calls import (
    decision,
    everything,
    sample_count,
    send_enrolment,
    send_probe,
    verify,
    wait_for_jobs,
)
from tests.live import Api, wait_until

pytestmark = pytest.mark.slow


def send(how, pids):
    assert pids
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, how)


def answers_again(api):
    with suppress(requests.ConnectionError):
        return api.get("subjects/A/").ok


def pending_attempts(api):
    return api.get("attempts/?decision=pending").json()["results"]


def test_a_killed_web_server_loses_and_doubles_nothing(deployed):
    api, workers = deployed.admin, deployed.pids("worker recognition")
    send(signal.SIGSTOP, workers)
    with ThreadPoolExecutor() as pool:
        call = pool.submit(send_probe, Api(deployed, api.key), "verify", 1, subject="A")
        [attempt] = wait_until(lambda: pending_attempts(api))
        send(signal.SIGKILL, deployed.pids("handweb web"))
        assert isinstance(call.exception(), requests.ConnectionError)
    send(signal.SIGCONT, workers)
    wait_until(lambda: answers_again(api) and not pending_attempts(api))
    assert api.get(f"attempts/{attempt['id']}/").json()["decision"] == "match"
    assert sample_count(api, "A") == 3


def test_a_whole_worker_is_killed_with_messages_in_hand(deployed):
    api, workers = deployed.admin, deployed.pids("worker recognition")
    send(signal.SIGSTOP, workers)
    answer = send_probe(api, "identify", 1)
    assert answer.status_code == 202
    send(signal.SIGKILL, workers)
    assert decision(api, answer) == "match"


def test_a_broker_that_loses_its_messages_loses_no_work(deployed):
    api = deployed.admin
    stopped = deployed.pids("worker") + deployed.pids("scheduler")
    send(signal.SIGSTOP, stopped)
    answer = send_probe(api, "verify", 1, subject="A")
    if redis := deployed.pids("redis-server"):
        send(signal.SIGKILL, redis)
        wait_until(lambda: deployed.is_healthy("redis"))
    else:
        purge = "from handweb.celery import app; c = app.connection().default_channel"
        assert int(deployed.shell(f"{purge}; print(c.queue_purge('recognition'))")) >= 1
    send(signal.SIGCONT, stopped)
    assert decision(api, answer) == "match"
    assert verify(api, "A", 1) == "match"


def test_messages_delivered_several_times_enrol_once(deployed):
    api, workers = deployed.admin, deployed.pids("worker recognition")
    api.register("TWICE")
    send(signal.SIGSTOP, workers)
    job = send_enrolment(api, "TWICE", 2).json()["job"]
    deployed.shell(
        f"from handweb.jobs.queue import send; [send(Job.objects.get(pk='{job}')) for _ in '123']"
    )
    send(signal.SIGCONT, workers)
    wait_for_jobs(api)
    assert verify(api, "TWICE", 2) == "match"
    assert sample_count(api, "TWICE") == 3


def test_a_full_disk_is_named_and_the_site_goes_on_afterwards(deployed):
    api, web = deployed.admin, deployed.pids("handweb web")
    api.register("FULL")
    before = len(everything(api, "attempts/"))
    # The kernel then refuses their writes, as it would on a full disk.
    for pid in web:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (4096, resource.RLIM_INFINITY))
    refused = [send_probe(api, "verify", 1, subject="A"), send_enrolment(api, "FULL", 3)]
    for pid in web:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert {answer.json()["problem"] for answer in refused} <= {"disk_full", "unavailable"}
    assert len(everything(api, "attempts/")) == before
    assert send_enrolment(api, "FULL", 3).ok
    wait_for_jobs(api)
    assert sample_count(api, "FULL") == 3


def at_once(site, count, work):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(lambda n: work(Api(site, site.admin.key), n), range(count)))


def test_two_operators_on_one_subject_enrol_it_once(deployed):
    deployed.admin.register("BOTH")
    answers = at_once(deployed, 2, lambda api, _: send_enrolment(api, "BOTH", 4))
    wait_for_jobs(deployed.admin)
    assert any(answer.ok for answer in answers)
    assert sample_count(deployed.admin, "BOTH") == 3


def test_one_hand_at_two_desks_is_enrolled_once(deployed):
    for code in ("DESK0", "DESK1"):
        deployed.admin.register(code)
    at_once(deployed, 2, lambda api, n: send_enrolment(api, f"DESK{n}", 5))
    wait_for_jobs(deployed.admin)
    assert sorted(sample_count(deployed.admin, code) for code in ("DESK0", "DESK1")) == [0, 3]


def test_erasure_during_an_enrolment_wins(deployed):
    api = deployed.admin
    api.register("GONE")

    def enrol_or_erase(api, number):
        if number:
            return send_enrolment(api, "GONE", 6)
        wait_until(lambda: api.get("enrolments/?subject=GONE").json()["results"])
        return api.delete("subjects/GONE/")

    erased, enrolled = at_once(deployed, 2, enrol_or_erase)
    assert (erased.status_code, enrolled.status_code < 500) == (204, True)
    wait_for_jobs(api)
    # Each worker's index must have let go of the hand.
    assert [decision(api, send_probe(api, "identify", 6)) for _ in range(4)] == ["unknown"] * 4


def test_twenty_clients_for_a_minute(deployed):
    before = len(everything(deployed.admin, "attempts/"))
    end = time.monotonic() + 60

    def client(api, number):
        code, identity, outcomes = f"LOAD{number}", 100 + number, Counter()
        api.enrol(code, identity)
        while time.monotonic() < end:
            outcomes[verify(api, code, identity)] += 1
            outcomes[decision(api, send_probe(api, "identify", identity))] += 1
            assert sample_count(api, code) == 3
        return outcomes

    outcomes = sum(at_once(deployed, 20, client), Counter())
    assert outcomes["match"] > 0.95 * outcomes.total() > 0
    assert set(outcomes) <= {"match", "no_match", "unknown"}
    assert len(everything(deployed.admin, "attempts/")) == before + outcomes.total()
    assert "locked" not in deployed.log.read_text()


def test_the_doctor_finds_nothing_after_all_that(deployed):
    wait_until(deployed.is_ready)
    report = deployed.run("doctor", check=False)
    assert report.returncode == 0, report.stdout
