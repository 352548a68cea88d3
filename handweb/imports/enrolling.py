"""Enrolling one imported person's images, by the rules of any other enrolment."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import ceil
from typing import NamedTuple

from biometrics.matching.matcher import Matcher
from handweb.capture.models import Scan
from handweb.database import exclusive
from handweb.enrolment.admission import admit, judge_together
from handweb.enrolment.duplicates import DuplicateCheck
from handweb.enrolment.models import Enrolment
from handweb.enrolment.sessions import open_with_scans
from handweb.enrolment.verdicts import most_typical_first
from handweb.errors import Refused
from handweb.gallery.measuring import Measurement, measure
from handweb.imports.models import File, Outcome, Person, unclaimed_scans
from handweb.jobs.work import Work
from handweb.policy.models import MAX_SCANS, MIN_SCANS
from handweb.subjects.consent import require_recognisable
from handweb.subjects.models import Subject

# These pass, so the images are kept for another try.
WORTH_WAITING = {"no_consent", "suspended", "enrolment_under_way", "rebuilding"}


class Result(NamedTuple):
    outcome: Outcome
    problem: str = ""
    message: str = ""


class Image(NamedTuple):
    file: File
    measurement: Measurement


class Overtaken(Exception):
    """Another worker has dealt with these files, or their subject has been erased."""


def enrol_person(work: Work, person_id: int, matcher: Matcher) -> None:
    """Each set of images is enrolled in the transaction that settles its files, so just once."""
    pending = File.objects.filter(person=person_id, pending=True)
    if not (files := list(pending.select_related("scan", "person__subject"))):
        return None
    try:
        try:
            # Without consent, a hand is not so much as measured.
            subject = require_recognisable(_subject_of(files[0].person))
        except Refused as refusal:
            return _settle(work, dict.fromkeys(files, _result_of(refusal)))
        images, settled = _sift(subject, files)
        sets = list(_sets(images))
        few = Result(Outcome.REFUSED, "too_few_scans", _too_few().message)
        settled |= {image.file: few for some in sets if len(some) < MIN_SCANS for image in some}
        _settle(work, settled)
        visits: dict[tuple[str, str], int | None] = {}
        for some in sets:
            if len(some) >= MIN_SCANS:
                visit = _visit_of(some[0])
                visits[visit] = _enrol(work, subject, some, visits.get(visit), matcher)
    except Overtaken:
        return None


def _subject_of(person: Person | None) -> Subject:
    if person is None or person.subject is None or person.outcome == Outcome.REFUSED:
        raise Refused("subject_refused", "Its subject was refused.")
    return person.subject


def _result_of(refusal: Refused) -> Result:
    outcome = Outcome.WAITING if refusal.code in WORTH_WAITING else Outcome.REFUSED
    return Result(outcome, refusal.code, refusal.message)


def _too_few() -> Refused:
    message = f"Fewer than {MIN_SCANS} new, usable images show this hand, so none was enrolled."
    return Refused("too_few_scans", message)


def _sift(subject: Subject, files: Sequence[File]) -> tuple[list[Image], dict[File, Result]]:
    """The images that are usable and new, and what became of the others."""
    used = set(subject.used_images.values_list("digest", flat=True))
    in_conflict = subject.scans.filter(take__enrolment__state=Enrolment.State.HELD)
    held = set(in_conflict.values_list("digest", flat=True))
    images, settled, seen = [], {}, set()
    for file in files:
        measurement = _measured(file)
        scan = measurement.scan
        if measurement.stored is None:
            settled[file] = Result(Outcome.REFUSED, scan.problem, scan.advice)
        elif scan.digest in used:
            settled[file] = Result(Outcome.UNCHANGED, message="This picture came in before.")
        elif scan.digest in held:
            settled[file] = Result(Outcome.HELD, "duplicate", "It came in before, and is held.")
        elif scan.digest in seen:
            settled[file] = Result(Outcome.UNCHANGED, message="It is a copy of another file here.")
        else:
            seen.add(scan.digest)
            images.append(Image(file, measurement))
    return images, settled


def _measured(file: File) -> Measurement:
    if file.scan:
        return measure(file.scan)
    return Measurement(Scan(problem="lost", advice="The stored copy is gone. Import it again."))


def _visit_of(image: Image) -> tuple[str, str]:
    """The hand, as labelled or else as seen, and the visit."""
    assert image.measurement.stored
    label = image.file.details
    return label["hand"] or image.measurement.stored.side, label["visit"]


def _sets(images: Iterable[Image]) -> Iterator[list[Image]]:
    """An enrolment for each hand and visit. Short visits are pooled, and long ones split evenly."""
    visits = defaultdict(list)
    short: dict[str, list[Image]] = defaultdict(list)
    for image in images:
        visits[_visit_of(image)].append(image)
    for (side, _), some in visits.items():
        if len(some) < MIN_SCANS:
            short[side] += some
    for some in [*(v for v in visits.values() if len(v) >= MIN_SCANS), *short.values()]:
        parts = ceil(len(some) / MAX_SCANS)
        for part in range(parts):
            yield some[part * len(some) // parts : (part + 1) * len(some) // parts]


def _enrol(
    work: Work, subject: Subject, images: list[Image], visit: int | None, matcher: Matcher
) -> int | None:
    """Unlike at a desk, one bad image doesn't refuse the rest. Return the visit's number."""
    measurements = most_typical_first([image.measurement for image in images], matcher)
    templates = [each.stored.template for each in measurements if each.stored]
    check = DuplicateCheck(templates, matcher, briefly=True)
    files = {image.measurement.scan.pk: image.file for image in images}
    scans, side = [image.measurement.scan for image in images], _visit_of(images[0])[0]
    results: dict[File, Result] = {}
    with work.step():
        _require_pending(list(files.values()))
        try:
            with exclusive():
                Scan.objects.filter(pk__in=files).update(subject=subject)
                enrolment = open_with_scans(
                    subject, scans, work.actor, expected_side=side, visit=visit
                )
                refused = judge_together(enrolment, measurements, matcher)
                for take in refused:
                    assert take.scan_id
                    results[files[take.scan_id]] = Result(
                        Outcome.REFUSED, take.problem, _without_a_desk(take.problem, take.advice)
                    )
                if len(images) - len(refused) < MIN_SCANS:
                    raise _too_few()
                admit(enrolment, check, work.actor)
                if refused:
                    Scan.objects.filter(take__in=refused).delete()
        except Refused as refusal:
            rest = _result_of(refusal)
        else:
            visit = enrolment.visit
            rest = Result(Outcome(enrolment.state), enrolment.problem, enrolment.advice)
        _write(dict.fromkeys(files.values(), rest) | results)
    return visit


def _without_a_desk(problem: str, advice: str) -> str:
    """An operator's advice is to scan again, which nobody can do here."""
    return {
        "different_hand": "This doesn't look like the hand in the subject's other scans.",
        "wrong_side": "The image shows the other hand than its label says. Is it mirrored?",
    }.get(problem, advice)


def _settle(work: Work, results: dict[File, Result]) -> None:
    if results:
        with work.step():
            _require_pending(list(results))
            _write(results)


def _require_pending(files: list[File]) -> None:
    if File.objects.filter(pk__in=[file.pk for file in files], pending=True).count() < len(files):
        raise Overtaken


def _write(results: dict[File, Result]) -> None:
    alike = defaultdict(list)
    for file, result in results.items():
        alike[result].append(file.pk)
    for result, ids in alike.items():
        files = File.objects.filter(pk__in=ids)
        files.update(pending=False, **result._asdict())
        if result.outcome not in (Outcome.WAITING, Outcome.ENROLLED):
            unclaimed_scans(files).delete()
