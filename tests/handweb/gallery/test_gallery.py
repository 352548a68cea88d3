import pytest

from handweb.capture.models import Scan
from handweb.capture.scans import forget_image
from handweb.errors import Refused
from handweb.gallery import tasks
from handweb.gallery.hands import drop_sample
from handweb.gallery.index import GalleryIndex
from handweb.gallery.models import EnrolledHand, Sample, StoredTemplate
from handweb.privacy.erasure import erase_subject
from tests.handweb.recognition.test_decisions import identify, verify
from tests.site import ACTOR


def test_an_index_follows_changes_made_elsewhere_and_needs_no_images(enrol, settings):
    first, following = enrol(1), GalleryIndex()
    following.catch_up()
    second = enrol(2)
    probe = StoredTemplate.objects.first().template
    erase_subject(first, ACTOR)
    for scan in Scan.objects.all():
        forget_image(scan)
    for index in (following, GalleryIndex()):
        index.catch_up()
        assert index.shortlist(probe, 10, None) == [second.hands.get().pk]


def as_if_upgraded():
    StoredTemplate.objects.update(version=0, sealed_template=b"of another layout")
    for hand in EnrolledHand.objects.all():
        hand.version = "0:earlier"
        hand.save()


def test_after_an_upgrade_the_answer_is_retry_until_templates_are_rebuilt(enrol, upload):
    subject = enrol(1)
    as_if_upgraded()
    assert verify(subject, upload(1, 10)) == "rebuilding"
    assert identify(upload(1, 10)) == "rebuilding"
    tasks.rebuild_if_outdated()
    assert verify(subject, upload(1, 10)) == "match"
    assert identify(upload(1, 11)) == "match"
    assert identify(upload(2, 10)) == "unknown"


def test_a_hand_without_images_must_be_enrolled_again_after_an_upgrade(enrol, upload):
    subject = enrol(1)
    for scan in Scan.objects.all():
        forget_image(scan)
    as_if_upgraded()
    tasks.rebuild_if_outdated()
    assert verify(subject, upload(1, 10)) == "enrol_again"


def test_any_sample_but_the_last_can_be_dropped(enrol):
    enrol(1)
    *spare, last = Sample.objects.all()
    for sample in spare:
        drop_sample(sample, ACTOR)
    assert Scan.objects.get() == last.scan
    with pytest.raises(Refused, match="last sample"):
        drop_sample(last, ACTOR)
