"""Which version is live and which method decides. Only an administrator changes either."""

from biometrics.matching import MATCHERS, Parameters
from handweb.audit.log import record
from handweb.database import exclusive
from handweb.errors import Refused
from handweb.policy.models import Policy
from handweb.policy.rules import change_policy
from handweb.training.models import SHIPPED, Activation, Comparison, ModelVersion


def activated_version() -> ModelVersion | None:
    """The last one to be activated, even if an upgrade has since outdated it."""
    latest = Activation.objects.values("version")[:1]
    return ModelVersion.objects.filter(pk=latest).defer("refit", "results").first()


def live_version() -> ModelVersion | None:
    """None stands for the shipped fit."""
    version = activated_version()
    return version if version and version.is_usable else None


def parameters_of(version: ModelVersion | None) -> Parameters:
    return version.parameters() if version else Parameters.shipped()


def numbered(number: int | None) -> ModelVersion | None:
    if number is None:
        return None
    if version := ModelVersion.objects.filter(pk=number).first():
        return version
    raise Refused("not_found", f"There is no version {number}.", 404)


def require_usable(version: ModelVersion | None) -> ModelVersion | None:
    """Return the version as it is now, or refuse if it can't score."""
    version = version and numbered(version.number)
    if version and version.is_outdated:
        raise Refused("outdated", f"{version} is from before an upgrade. Retrain instead.")
    if version and not version.is_usable:
        raise Refused("not_ready", f"{version} has not finished training.")
    return version


def activate(version: ModelVersion | None, seen: Comparison, actor: str) -> Activation:
    """Make a version live. `seen` must compare it with the one that is live now."""
    with exclusive():
        version, live = require_usable(version), live_version()
        if version == live:
            raise Refused("already_live", f"{_named(live).capitalize()} is live already.")
        if version != challenger(seen):
            raise Refused("not_compared", f"First compare {_named(version)} with {_named(live)}.")
        if version:
            version.replaced = live
            version.save(update_fields=["replaced"])
        return _go_live(version, actor, seen)


def challenger(comparison: Comparison) -> ModelVersion | None:
    """The version that a comparison allows to be activated. Refused if it allows none."""
    live, both = live_version(), (comparison.first, comparison.second)
    if live not in both:
        raise Refused(
            "not_compared", f"Neither is live. To activate one, compare it with {_named(live)}."
        )
    if not comparison.finished:
        raise Refused("not_compared", "This comparison has not finished.")
    if not comparison.figures and len({v.refit_checksum if v else "" for v in both}) > 1:
        raise Refused(
            "not_compared",
            "Too few people were left out of both fits to compare them. Enrol at least two more, "
            "and compare again.",
        )
    return both[1] if live == both[0] else both[0]


def rollback_target(version: ModelVersion) -> ModelVersion | None:
    """What it replaced, or the shipped fit if an upgrade has outdated that."""
    return version.replaced if version.replaced and version.replaced.is_usable else None


def roll_back(actor: str) -> Activation:
    """Return to the version that the live one replaced. Erased classifiers stay erased."""
    with exclusive():
        current = activated_version()
        if current is None:
            raise Refused("nothing_to_roll_back", "The shipped fit is live already.")
        return _go_live(rollback_target(current), actor, None)


def choose_method(method: str, actor: str) -> None:
    with exclusive():
        if method not in available_methods(live_version()) and method != Policy.current().method:
            raise Refused(
                "not_trained",
                "Choose fused, geometry or a classifier of the live version. To get classifiers, "
                "retrain and activate the new version.",
            )
        change_policy(actor, method=method)


def available_methods(version: ModelVersion | None) -> list[str]:
    return [*MATCHERS, *(version.classifiers.values_list("method", flat=True) if version else ())]


def _go_live(version: ModelVersion | None, actor: str, seen: Comparison | None) -> Activation:
    method = Policy.current().method
    action = "model.activated" if seen else "model.rolled_back"
    record(actor, action, version=version.pk if version else "shipped", comparison=seen and seen.pk)
    return Activation.objects.create(actor=actor, version=version, method=method, rollback=not seen)


def _named(version: ModelVersion | None) -> str:
    return str(version or f"the {SHIPPED}").lower()
