import pytest
from django.conf import settings

from handweb.errors import Refused
from handweb.gallery.models import Sample
from handweb.policy.models import Policy
from handweb.privacy.erasure import erase_subject
from handweb.recognition.attempts import start_identification, start_verification
from handweb.recognition.opinions import opinions_on
from handweb.training import comparing, fitting, retraining, versions
from handweb.training.deciding import VETOED, current_decider, shortfall
from handweb.training.models import TrainedClassifier, Unsettled
from tests.site import ACTOR
from tests.training import make_live, retrained, template


def decided(attempt):
    attempt.refresh_from_db()
    return attempt


@pytest.fixture
def trio(enrol):
    """Three subjects, for whom the SVM decides."""
    subjects = [enrol(n) for n in range(3)]
    make_live(retrained())
    versions.choose_method("svm", ACTOR)
    return subjects


def test_a_classifier_can_be_chosen_only_when_the_live_version_holds_it(enrol):
    enrol(0), enrol(1)
    retrained()
    for method in ("svm", "nonsense"):
        with pytest.raises(Refused, match="classifier of the live version"):
            versions.choose_method(method, ACTOR)
    versions.choose_method("geometry", ACTOR)
    assert current_decider().matcher.name == "geometry"


def test_a_classifier_admits_its_subject_but_no_stranger_whom_it_names(trio, upload):
    own = decided(start_verification(trio[0], upload(0, 10), ACTOR))
    assert (own.decision, own.method) == ("match", "svm")
    assert decided(start_identification(upload(1, 10), ACTOR)).subject == trio[1]

    decider = current_decider()
    (named,) = (subject for subject in trio if decider.confirms(template(9, 10), subject.pk))
    assert decided(start_verification(named, upload(9, 10), ACTOR)).decision == "no_match"
    assert decided(start_identification(upload(9, 11), ACTOR)).decision == "unknown"


def test_a_classifier_that_names_someone_else_overrules_the_score(trio, upload):
    trained = TrainedClassifier.objects.get(method="svm")
    contrary = trained.load()
    contrary.dual_coef_, contrary.intercept_ = -contrary.dual_coef_, -contrary.intercept_
    trained.sealed_model = trained.seal(fitting.dump(contrary))
    trained.save()
    attempt = decided(start_verification(trio[0], upload(0, 10), ACTOR))
    assert attempt.score >= attempt.threshold
    assert (attempt.decision, attempt.advice) == ("no_match", VETOED)
    assert decided(start_identification(upload(0, 11), ACTOR)).decision == "unknown"


def test_someone_enrolled_since_the_training_is_decided_by_geometry(trio, enrol, upload):
    newcomer = enrol(3)
    attempt = decided(start_verification(newcomer, upload(3, 10), ACTOR))
    assert attempt.decision == "match"
    assert decided(start_identification(upload(3, 11), ACTOR)).subject == newcomer
    assert decided(start_verification(newcomer, upload(0, 10), ACTOR)).decision == "no_match"
    assert {o.reason for o in opinions_on(attempt).opinions[2:]} == {"Hasn't learned this hand"}


def test_a_classifier_abstains_on_a_hand_or_a_scale_that_it_never_learned(trio):
    decider, claimed = current_decider(), trio[0]
    assert not decider.confirms(template(1, 10), claimed.pk)
    assert decider.confirms(template(1, 10, dpi=None), claimed.pk)
    assert decider.confirms(template(1, 10, side="left"), claimed.pk)
    Sample.objects.filter(hand__subject=claimed).delete()
    assert decider.confirms(template(1, 10), claimed.pk)


@pytest.mark.slow
def test_recognition_carries_on_in_the_middle_of_a_retraining(trio, upload, monkeypatch):
    fill_in, meanwhile = comparing.fill_in, []

    def verify_first(*given):
        meanwhile.append(decided(start_verification(trio[0], upload(0, 10), ACTOR)))
        return fill_in(*given)

    monkeypatch.setattr(comparing, "fill_in", verify_first)
    live = versions.live_version()
    assert retrained().state == "ready"
    assert [(a.decision, a.model_version) for a in meanwhile] == [("match", live.number)]


def test_every_method_has_an_opinion(trio, upload):
    asked = opinions_on(decided(start_verification(trio[0], upload(1, 10), ACTOR)))
    by_method = {opinion.method: opinion for opinion in asked.opinions}
    assert len(by_method) == 14
    assert by_method["fused"].agrees is False
    assert (by_method["svm"].agrees, by_method["svm"].first_choice) == (False, trio[1])
    assert by_method["svm"].among == 3


def test_erasure_destroys_every_classifier_that_learned_the_person_for_good(trio, enrol, upload):
    make_live(retrained())
    traces = [bytes(each.wrapped_key) for each in TrainedClassifier.objects.all()]
    erase_subject(trio[0], ACTOR)
    assert not TrainedClassifier.objects.exists()
    on_disk = b"".join(file.read_bytes() for file in settings.DATA.rglob("*") if file.is_file())
    assert not [trace for trace in traces if trace in on_disk]

    versions.roll_back(ACTOR)
    assert Policy.current().method == "svm"
    assert "erased" in shortfall()
    assert decided(start_identification(upload(0, 10), ACTOR)).decision == "unknown"
    attempt = decided(start_verification(trio[1], upload(1, 10), ACTOR))
    assert (attempt.decision, attempt.method) == ("match", "geometry")

    make_live(retrained())
    assert (current_decider().method, shortfall()) == ("svm", "")


@pytest.mark.slow
def test_erasing_someone_whom_no_version_learned_leaves_the_classifiers(trio, enrol):
    erase_subject(enrol(3), ACTOR)
    assert TrainedClassifier.objects.count() == 12


@pytest.mark.parametrize(
    ("module", "stage"), [(fitting, "train_classifier"), (comparing, "fill_in")]
)
def test_erasure_in_the_middle_of_a_retraining_stops_it(enrol, monkeypatch, module, stage):
    leaving, _, _ = (enrol(n) for n in range(3))
    work = getattr(module, stage)

    def erase_after(*given):
        result = work(*given)
        erase_subject(leaving, ACTOR)
        return result

    monkeypatch.setattr(module, stage, erase_after)
    version = retrained()
    assert (version.state, version.job.error) == ("cancelled", "A subject in its data was erased.")
    assert not TrainedClassifier.objects.exists()
    assert retraining.in_training() is None
    assert Unsettled.objects.exists()
