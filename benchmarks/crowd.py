"""Fills a benchmark's site with synthetic subjects, straight into its tables."""

import random
from datetime import timedelta

import numpy as np
from django.db import connection, transaction
from django.test import Client
from django.utils import timezone

from biometrics.matching import Parameters, Template
from biometrics.matching.search import search_vector
from biometrics.synthetic import SyntheticHand
from handweb.accounts.models import User
from handweb.audit.log import COMMAND, record_each
from handweb.capture.models import Scan
from handweb.gallery.hands import current_version
from handweb.gallery.models import Change, EnrolledHand, Sample, StoredTemplate
from handweb.recognition.models import Attempt
from handweb.subjects.consent import current_notice
from handweb.subjects.models import Consent, Subject
from handweb.training.models import Unsettled

DISTINCT_HANDS, SAMPLES, ATTEMPTS, BATCH = 50, 4, 10, 1000
YEAR = timedelta(days=365)


def grow_to(size: int) -> None:
    Unsettled.objects.all().delete()  # Or a retraining would run while calls are timed.
    # All rows share one key, so that each of the few templates is encrypted only once.
    sealer = Scan()
    key, no_name = {"wrapped_key": sealer.wrapped_key}, sealer.seal(b"")
    pool = [
        [Template.read(SyntheticHand(identity).scan(n).jpeg()) for n in range(SAMPLES)]
        for identity in range(DISTINCT_HANDS)
    ]
    sealed = [[sealer.seal(template.to_bytes()) for template in hand] for hand in pool]
    vectors = [search_vector(hand, Parameters.shipped()).astype("<f4") for hand in pool]
    version, notice, now = pool[0][0].version, current_notice(), timezone.now()

    for start in range(Subject.objects.count(), size, BATCH):
        numbers = range(start, min(start + BATCH, size))
        with transaction.atomic():
            subjects = Subject.objects.bulk_create(
                Subject(code=f"D{n:06}", last_name="Distractor", synthetic=True) for n in numbers
            )
            Consent.objects.bulk_create(
                Consent(subject=subject, notice=notice, expires_at=now + YEAR)
                for subject in subjects
            )
            hands = EnrolledHand.objects.bulk_create(
                EnrolledHand(
                    subject=subject,
                    side="right",
                    version=current_version(),
                    sealed_vector=sealer.seal(_varied(vectors[n % DISTINCT_HANDS])),
                    **key,
                )
                for n, subject in zip(numbers, subjects, strict=True)
            )
            scans, templates, samples = [], [], []
            for n, hand in zip(numbers, hands, strict=True):
                for template in sealed[n % DISTINCT_HANDS]:
                    scan = Scan(subject=hand.subject, state="measured", sealed_name=no_name, **key)
                    stored = StoredTemplate(scan=scan, version=version, side="right", **key)
                    stored.sealed_template = template
                    scans.append(scan)
                    templates.append(stored)
                    samples.append(Sample(hand=hand, scan=scan, visit=1))
            attempts = [_attempt(subject) for subject in subjects for _ in range(ATTEMPTS)]
            changes = [Change(hand_id=hand.pk) for hand in hands]
            for rows in (scans, templates, samples, attempts, changes):
                type(rows[0]).objects.bulk_create(rows, batch_size=500)
            record_each(COMMAND, "subject.registered", [subject.pk for subject in subjects])
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")  # As autovacuum would have, over the years.


def _varied(vector: np.ndarray) -> bytes:
    return (vector * np.random.normal(1, 0.05, vector.shape)).astype("<f4").tobytes()


def _attempt(subject: Subject) -> Attempt:
    score = random.gauss(75, 20)
    return Attempt(
        kind="verify",
        subject=subject,
        source="upload",
        synthetic=True,
        actor=COMMAND,
        created_at=timezone.now() - YEAR * random.random(),
        decision="match" if score >= 40 else "no_match",
        score=score,
        threshold=40,
        method="fused",
    )


def sign_in() -> None:
    """Print the session cookie of an administrator."""
    user, _ = User.objects.get_or_create(username="benchmark", role="admin")
    (client := Client()).force_login(user, "django.contrib.auth.backends.ModelBackend")
    print(client.cookies["handweb"].value)
