"""A site in the test's own process, with a fixed cast. Its hands are synthetic."""

import itertools
import shutil
from functools import cache

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

ACTOR = "command"
PASSWORD = "a long test password"
DPI = 100


@cache
def hand_image(identity, placement, side="right", **overrides):
    from biometrics.synthetic import SyntheticHand

    return SyntheticHand(identity, side).scan(placement, DPI, **overrides).jpeg()


def hand_file(identity, placement, name="hand.jpg", **overrides):
    """A scan to post to a page or the API."""
    return SimpleUploadedFile(name, hand_image(identity, placement, **overrides))


@pytest.fixture
def site(transactional_db, settings):
    from handweb.gallery.index import gallery_index
    from handweb.vault.secret import open_vault

    shutil.rmtree(settings.MEDIA_ROOT, ignore_errors=True)
    gallery_index.cache_clear()
    open_vault()


@pytest.fixture
def held_jobs(site, monkeypatch):
    """Jobs stay queued until the test calls this with no arguments, or with the jobs to run."""
    from handweb.jobs import queue
    from handweb.jobs.models import Job
    from handweb.jobs.tasks import run_job

    monkeypatch.setattr(queue, "_publish", lambda job: None)

    def run(*jobs):
        for job in jobs or Job.objects.filter(state="queued").order_by("created_at"):
            run_job(str(job.pk))

    return run


def signed_in(role):
    from handweb.accounts.models import User

    client = Client()
    client.user = User.objects.create_user(role, password=PASSWORD, role=role)
    client.force_login(client.user, "django.contrib.auth.backends.ModelBackend")
    return client


@pytest.fixture
def admin(site):
    return signed_in("admin")


@pytest.fixture
def operator(site):
    return signed_in("operator")


@pytest.fixture
def auditor(site):
    return signed_in("auditor")


@pytest.fixture
def api(site):
    """`api("operator").post("/api/v1/...")`, with a new key of that role."""
    from rest_framework.test import APIClient

    from handweb.accounts.keys import create_key

    def client_for(role="admin", **options):
        key, secret = create_key(f"{role} key", role, ACTOR, **options)
        client = APIClient(headers={"Authorization": f"Bearer {secret}"})
        client.key = key
        return client

    return client_for


@pytest.fixture
def new_subject(site):
    from handweb.subjects.consent import record_consent
    from handweb.subjects.register import register_subject

    numbers = itertools.count(1)

    def register(code=None, consent=True, **fields):
        subject = register_subject(ACTOR, code=code or f"P{next(numbers):03}", **fields)
        if consent:
            record_consent(subject, "the subject", ACTOR)
        return subject

    return register


@pytest.fixture
def upload():
    """`upload(identity, placement)`. Placements below 10 are the ones that `enrol` uses."""
    from handweb.capture.intake import Upload

    def of(identity, placement, **overrides):
        return Upload(hand_image(identity, placement, **overrides), f"hand-{placement}.jpg", DPI)

    return of


@pytest.fixture
def enrol(new_subject, upload):
    """`enrol(identity)` returns a new subject, enrolled with that synthetic hand."""
    from handweb.enrolment.sessions import enrol_uploads

    def enrolled(identity, scans=3, **fields):
        subject = new_subject(**fields)
        enrolment = enrol_uploads(subject, [upload(identity, n) for n in range(scans)], ACTOR)
        enrolment.refresh_from_db()
        assert enrolment.state == "enrolled", enrolment.advice
        subject.refresh_from_db()
        return subject

    return enrolled
