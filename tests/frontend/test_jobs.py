from django.urls import reverse

from handweb.jobs.models import Job
from handweb.recognition.attempts import start_identification
from tests.frontend.fragments import HTMX, read


def job_of(client, **fields):
    return Job.objects.create(kind="identify", queue="long", actor=client.user.actor, **fields)


def test_progress_is_shown_until_the_job_ends_and_then_the_page_reloads(operator):
    job = job_of(operator, state="running", progress=0.42, note="Comparing")
    assert "Comparing · 42%" in read(operator, "jobs:progress", job.pk)
    Job.objects.update(state="done")
    ended = operator.get(reverse("jobs:progress", args=[job.pk]), headers=HTMX)
    assert ended["HX-Refresh"] == "true"


def test_only_administrators_list_everyones_jobs(admin, operator, auditor):
    job_of(operator, state="failed", error="The disk was full.")
    assert "The disk was full." in read(admin, "jobs:index", state="failed")
    assert "No jobs match" in read(admin, "jobs:index", state="done")
    assert "No jobs yet" in read(auditor, "jobs:index")


def test_a_job_is_cancelled_by_its_owner_and_not_by_others(operator, auditor, upload, held_jobs):
    job = start_identification(upload(1, 10), operator.user.actor).job
    url = reverse("jobs:cancel", args=[job.pk])
    assert auditor.post(url).status_code == 404
    assert operator.post(url, {"next": "/identify/"}).url == "/identify/"
    job.refresh_from_db()
    assert job.state == "cancelled"
