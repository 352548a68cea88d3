"""What report.json holds. Rates are fractions."""

from collections.abc import Sequence
from typing import Any, TypedDict

# A rate on fewer people says little, and could be traced to one of them.
SMALLEST_GROUP = 5


class Count(TypedDict):
    count: int
    of: int


class Rate(TypedDict):
    value: float
    low: float
    high: float
    """The ends of the 95% confidence interval."""
    counts: list[Count]
    """One; or, for EER and DCF, the false matches and then the false non-matches."""


class Sweep(TypedDict):
    """Errors at evenly spaced thresholds, from which the histograms are drawn."""

    thresholds: list[float]
    false_matches: list[int]
    false_non_matches: list[int]
    impostor: int
    genuine: int
    unseen_fmr: float
    unseen_fnmr: float
    """The upper bounds to quote where no error is counted."""


class SubjectScores(TypedDict):
    subject: str
    weak: bool
    """Whether it had an error, or another's hand scored as high as one of its own."""
    genuine: list[float]
    """The lowest, the median and the highest."""
    impostor: list[float]
    """Of others against this hand: the median and the highest."""
    false_non_matches: Count
    false_matches: Count


class GroupRates(TypedDict):
    attribute: str
    value: str
    people: int
    fnmr: Rate | None
    fmr: Rate | None


class MethodFigures(TypedDict):
    name: str
    title: str
    calibrated: bool
    threshold: float
    """For a trained method, the median over the rounds."""
    eer: Rate
    eer_threshold: float
    minimum_dcf: Rate
    fmr: Rate | None
    fnmr: Rate | None
    far: Rate | None
    frr: Rate | None
    stranger_fmr: Rate | None
    rank_1: Rate | None
    rank_5: Rate | None
    fpir: Rate | None
    fnir: Rate | None
    gallery_size: int
    open_gallery_size: int
    cmc: list[float]
    det: list[list[float]]
    """Points of [FMR, FNMR], thinned for drawing."""
    sweep: Sweep
    subjects: list[SubjectScores]
    groups: list[GroupRates]


class Finding(TypedDict):
    """Something that was left out, or that should be looked at."""

    what: str
    name: str
    detail: str


class Data(TypedDict):
    name: str
    source: str
    reading: str
    images: int
    usable_images: int
    synthetic_images: int
    images_with_scale: int
    people: int
    people_tested: int
    same_visit: Count
    """Genuine tests that have, or may have, a reference from their own visit."""
    not_lifted: int
    failure_to_acquire: Rate | None
    failure_to_enrol: Rate | None
    collection: Sequence[tuple[str, str, int]]


class StudyTable(TypedDict):
    title: str
    header: list[str]
    rows: list[list[Any]]
    note: str


class Study(TypedDict):
    title: str
    notes: list[str]
    tables: list[StudyTable]


class MethodTiming(TypedDict):
    method: str
    seconds_per_fit: float | None
    seconds_per_comparison: float


class Timings(TypedDict):
    seconds_per_image: float | None
    methods: list[MethodTiming]


class Report(TypedDict):
    created: str
    summary: list[str]
    synthetic: bool
    protocol: str
    data: Data
    settings: dict[str, Any]
    notes: list[str]
    methods: list[MethodFigures]
    study: Study | None
    exclusions: list[Finding]
    suspects: list[Finding]
    timing: Timings
    versions: dict[str, str]
    checksums: dict[str, str]
