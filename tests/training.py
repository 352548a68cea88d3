"""A small gallery, and retraining that takes a fraction of a second."""

from functools import cache

from tests.site import ACTOR, DPI, hand_image


def retrained(**settings):
    from handweb.training.retraining import retrain

    version = retrain(ACTOR, **{"starts": 1, "epochs": 100} | settings)
    version.refresh_from_db()
    return version


def make_live(version):
    from handweb.training import comparing, versions

    seen = comparing.compare(versions.live_version(), version, ACTOR)
    seen.refresh_from_db()
    return versions.activate(version, seen, ACTOR)


@cache
def template(identity, placement, dpi=DPI, side="right"):
    from biometrics.extraction import extract
    from biometrics.matching import Template
    from biometrics.reading import read_scan

    return Template.of(extract(read_scan(hand_image(identity, placement, side), dpi)))
