"""A study's people, and their visits. The subject coded P7 has synthetic hand 7."""

from datetime import timedelta

from django.db.models import F

from handweb.capture.intake import Upload
from handweb.capture.models import Scan
from handweb.enrolment.sessions import add_scan, finish
from handweb.studies.planning import add_to_roster, create_study
from handweb.studies.worklist import start_visit
from handweb.subjects.consent import record_consent
from handweb.subjects.register import register_subject
from tests.site import ACTOR, DPI, hand_image


def plan(people=2, **fields):
    """Return a study and its roster."""
    study = create_study(ACTOR, **{"name": "Spring", "scans_per_visit": 3, "gap_hours": 0} | fields)
    codes = [f"P{number}" for number in range(1, people + 1)]
    for code in codes:
        subject = register_subject(ACTOR, code=code, last_name="Zabriskie", birth_year=1990)
        record_consent(subject, "the subject", ACTOR, allows_export=True)
    add_to_roster(study, ACTOR, codes)
    return study, list(study.participants.all())


def scan(enrolment, identity=None, **overrides):
    """Take a scan that the site hasn't seen, by default of the subject's own hand."""
    identity = identity or int(enrolment.subject.code[1:])
    placement = 10 * enrolment.sitting.visit + enrolment.takes.count()
    placement += 100 * (enrolment.wanted < 3) + 200 * (f"P{identity}" != enrolment.subject.code)
    image = hand_image(identity, placement, **overrides)
    take = add_scan(enrolment, Upload(image, "Zabriskie.jpg", DPI), ACTOR)
    take.refresh_from_db()
    return take


def complete(enrolment, identity=None):
    while enrolment.kept_takes().count() < enrolment.wanted:
        scan(enrolment, identity)
    finish(enrolment, ACTOR)
    enrolment.refresh_from_db()
    return enrolment


def visit(place, identity=None):
    return complete(start_visit(place, ACTOR), identity)


def let_pass(**duration):
    Scan.objects.update(created_at=F("created_at") - timedelta(**duration))
