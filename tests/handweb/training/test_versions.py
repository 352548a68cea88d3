import pytest

from biometrics.matching import MATCHERS, Parameters
from handweb.audit.models import Entry
from handweb.errors import Refused
from handweb.policy.rules import change_policy
from handweb.privacy.erasure import erase_subject
from handweb.training import comparing, versions
from handweb.training.deciding import current_decider, shortfall
from handweb.training.models import Comparison, ModelVersion
from tests.site import ACTOR
from tests.training import make_live, retrained, template


@pytest.fixture
def two(enrol):
    enrol(0), enrol(1)
    return retrained(), retrained(seed=1)


@pytest.mark.slow
def test_a_refit_is_compared_on_people_left_out_and_scores_only_once_activated(enrol):
    subjects = [enrol(n) for n in range(18)]
    version = retrained()
    assert len(version.calibrated_on()) == version.calibration_people == 12
    seen = Comparison.objects.get(second=version)
    assert seen.people == 6
    counts = {
        (row["method"], row["error"], row["threshold"]): row["second"]["counts"][0]
        for row in seen.figures
    }
    assert counts["fused", "false_non_match", 40]["of"] == 6 * 3
    assert counts["fused", "false_match", 40] == {"count": 0, "of": 6 * 3 * 5}

    refitted = MATCHERS["geometry"](version.parameters())
    left_out = [
        n for n, subject in enumerate(subjects) if subject.pk not in version.calibrated_on()
    ]
    false_matches = sum(
        refitted.score(template(probe, scan), [template(claimed, n) for n in range(3)]) >= 10
        for probe in left_out
        for claimed in left_out
        for scan in range(3)
        if probe != claimed
    )
    assert counts["geometry", "false_match", 10]["count"] == false_matches

    assert current_decider().matcher.parameters is Parameters.shipped()
    versions.activate(version, seen, ACTOR)
    assert current_decider().matcher.parameters.checksum == version.refit_checksum
    assert version.refit_checksum != Parameters.shipped().checksum

    enrol(18), enrol(19), enrol(20)
    later = retrained(seed=5)
    assert later.calibrated_on() > version.calibrated_on()
    assert Comparison.objects.get(first=version, second=later).people == 7

    erase_subject(subjects[0], ACTOR)
    assert current_decider().matcher.parameters.checksum == version.refit_checksum
    versions.roll_back(ACTOR)
    assert current_decider().matcher.parameters is Parameters.shipped()


def test_rolling_back_retraces_the_activations(two):
    first, second = two
    make_live(first), make_live(second)
    assert current_decider().version == second.number
    assert [versions.roll_back(ACTOR).version for _ in range(2)] == [first, None]
    with pytest.raises(Refused, match="live already"):
        versions.roll_back(ACTOR)
    actions = Entry.objects.filter(action__startswith="model.").values_list("action", flat=True)
    assert sorted(actions) == ["model.activated"] * 2 + ["model.rolled_back"] * 2


def test_activating_takes_a_finished_comparison_with_the_version_that_is_live_now(two, request):
    first, second = two
    with_shipped = Comparison.objects.get(second=second)
    with pytest.raises(Refused, match="First compare version"):
        versions.activate(first, with_shipped, ACTOR)
    make_live(first)
    with pytest.raises(Refused, match="Neither is live"):
        versions.activate(second, with_shipped, ACTOR)
    request.getfixturevalue("held_jobs")
    with pytest.raises(Refused, match="not finished"):
        make_live(second)
    assert versions.live_version() == first


@pytest.mark.slow
def test_a_second_click_on_activate_does_not_undo_the_first(two):
    seen = Comparison.objects.get(second=two[0])
    versions.activate(two[0], seen, ACTOR)
    with pytest.raises(Refused, match="live already"):
        versions.activate(two[0], seen, ACTOR)


@pytest.mark.slow
def test_a_refit_that_nobody_was_left_out_of_cannot_be_activated(two):
    version = two[0]
    version.members.update(calibrated=True)
    version.refit, version.refit_checksum = Parameters.shipped().to_bytes(), "another"
    version.save()
    change_policy(ACTOR, threshold=41)
    with pytest.raises(Refused, match="Too few people"):
        make_live(version)


@pytest.mark.slow
def test_a_comparison_is_repeated_only_when_its_gallery_or_threshold_has_changed(two, enrol):
    earlier = comparing.compare(*two, ACTOR)
    assert comparing.compare(*two, ACTOR) == earlier
    enrol(2)
    later = comparing.compare(*two, ACTOR)
    change_policy(ACTOR, threshold=50)
    assert len({earlier, later, comparing.compare(*two, ACTOR)}) == 3


@pytest.mark.slow
def test_an_upgrade_takes_older_versions_out_of_use(two):
    first, second = two
    make_live(first)
    ModelVersion.objects.update(basis="0:older")
    assert current_decider().version is None
    assert "upgrade outdated" in shortfall()
    with pytest.raises(Refused, match="before an upgrade"):
        make_live(second)
    versions.roll_back(ACTOR)
    assert shortfall() == ""
