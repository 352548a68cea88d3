"""Everything that, with the data and the software's versions, decides an evaluation's figures."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from biometrics.evaluation.metrics import Costs
from biometrics.evaluation.protocols import PROTOCOLS
from biometrics.extraction import BINARISATIONS
from biometrics.matching import DEFAULT_THRESHOLD, MATCHERS

if TYPE_CHECKING:
    from biometrics.classifiers import PaperMethod
    from biometrics.classifiers.studies import Preset

T = TypeVar("T")

LIMITS = {
    "train": (1, 100),
    "threshold": (0, 200),
    "starts": (1, 100),
    "seed": (0, 2**31 - 1),
    "false_match_cost": (0.001, 1_000_000),
    "false_non_match_cost": (0.001, 1_000_000),
    "genuine_prior": (0.0001, 0.9999),
}


class NotEvaluable(ValueError):
    """These settings, or this data under them, can give no figures. The message says why."""


# These two import scikit-learn, which would add a second to the start of every site process.
def paper_methods() -> Mapping[str, "PaperMethod"]:
    from biometrics.classifiers import PAPER_METHODS

    return PAPER_METHODS


def presets() -> Mapping[str, "Preset"]:
    from biometrics.classifiers.studies import PRESETS

    return PRESETS


def method_titles() -> dict[str, str]:
    matchers = {name: f"{name.capitalize()} matcher" for name in MATCHERS}
    return matchers | {name: method.title for name, method in paper_methods().items()}


@dataclass(frozen=True)
class Settings:
    methods: tuple[str, ...] = ()
    """By default a preset's own, or else all of them."""
    protocol: str = "leave-one-out"
    train: int = 3
    """The n of the protocols that enrol a hand's first n images."""
    threshold: float = DEFAULT_THRESHOLD
    """For the calibrated matchers."""
    starts: int = 3
    """Random starts of a network in each round. A preset's own tables use the paper's 50."""
    seed: int = 0
    false_match_cost: float = 1.0
    false_non_match_cost: float = 1.0
    genuine_prior: float = 0.5
    dpi: float | None = None
    binarisation: str = "adaptive"
    preset: str = ""
    """A paper's study, which sets the protocol and the preprocessing."""
    as_deployed: bool = False
    """Whether a classifier's match must also pass the geometry check, as it must on a site."""

    def __post_init__(self) -> None:
        known = tuple(method_titles())
        chosen = self.methods or known
        if self.preset:
            _check_choice("preset", self.preset, presets())
            preset = presets()[self.preset]
            chosen = self.methods or preset.methods
            self._set(protocol="train-n", train=preset.train, binarisation=preset.binarisation)
        else:
            _check_choice("binarisation", self.binarisation, BINARISATIONS)
        for method in chosen:
            _check_choice("method", method, known)
        # In one order, so that equal choices make equal reports.
        self._set(methods=tuple(method for method in known if method in chosen))
        _check_choice("protocol", self.protocol, PROTOCOLS)
        for name, (lowest, highest) in LIMITS.items():
            if not lowest <= getattr(self, name) <= highest:
                raise NotEvaluable(f"{name.replace('_', ' ')} must be from {lowest} to {highest}.")

    @property
    def costs(self) -> Costs:
        return Costs(self.false_match_cost, self.false_non_match_cost, self.genuine_prior)

    @property
    def protocol_title(self) -> str:
        return PROTOCOLS[self.protocol].title.replace(" n,", f" {self.train},")

    def _set(self, **values: object) -> None:
        for name, value in values.items():
            object.__setattr__(self, name, value)


def _check_choice(what: str, choice: str, choices: Collection[str]) -> None:
    if choice not in choices:
        raise NotEvaluable(f"There is no {what} “{choice}”. Choose from {', '.join(choices)}.")


def select(
    settings: Settings, hands: Mapping[str, Sequence[T]]
) -> tuple[dict[str, list[T]], dict[str, str]]:
    """The preset's complete subjects, and why each other one is left out."""
    try:
        return presets()[settings.preset].select(hands)
    except ValueError as error:
        raise NotEvaluable(str(error)) from error
