"""The measured images that an evaluation works on."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from biometrics.evaluation.collection import REFUSED, Event, tally
from biometrics.evaluation.datasets import Label
from biometrics.matching import Template

Progress = Callable[[float, str], None]
"""Told the share of the work that is done and what is being done. It may raise to cancel."""


def unwatched(share: float, note: str) -> None:
    """The progress callback of a caller that isn't watching."""


def within(progress: Progress, start: float, end: float) -> Progress:
    """The callback for a stage that takes the whole from `start` to `end`."""
    return lambda share, note: progress(start + share * (end - start), note)


@dataclass(frozen=True)
class Sample:
    """One presentation of a hand: its template, or why it was refused."""

    label: Label
    template: Template | None
    problem: str = ""
    not_lifted: bool = False
    """Whether the hand lies just as it did in this subject's previous image."""

    @cached_property
    def digest(self) -> str:
        """Equal for images with equal pixels, and empty for a refused one."""
        return hashlib.sha256(self.template.to_bytes()).hexdigest() if self.template else ""


@dataclass(frozen=True)
class Corpus:
    name: str
    source: str
    reading: str
    """How identities were found, in a sentence."""
    samples: Sequence[Sample]
    """Each subject's are in the order of capture."""
    missing: Sequence[str] = ()
    files_checksum: str = ""
    seconds_per_image: float | None = None
    """None if the templates were made earlier, by the site."""
    collection: Sequence[tuple[str, str, int]] = ()
    """What happened while it was collected: the event, its reason, and how often."""
    notes: Sequence[str] = ()
    """What a reader of the figures should know about this data."""

    def subjects(self) -> list[str]:
        """In an order set by their hands, so that renaming them changes no figure."""
        digests = defaultdict(list)
        for sample in self.samples:
            if sample.label.subject:
                digests[sample.label.subject].append(sample.digest)
        return sorted(digests, key=digests.__getitem__)

    def with_events(self, events: Sequence[Event]) -> Self:
        """Add the presentations that were refused at capture, and so left no image."""
        refused = [
            Sample(Label(f"refusal {n}", event.subject, event.visit), None, event.reason or REFUSED)
            for n, event in enumerate((e for e in events if e.event == REFUSED), 1)
        ]
        return replace(self, samples=[*self.samples, *refused], collection=tally(events))


def pseudonymised(corpus: Corpus) -> tuple[Corpus, dict[str, str]]:
    """The corpus without its subjects' and files' names, and the name behind each pseudonym."""
    subjects = corpus.subjects()
    width = max(2, len(str(len(subjects))))
    pseudonyms = {name: f"S{number:0{width}}" for number, name in enumerate(subjects, 1)}
    key = {pseudonym: name for name, pseudonym in pseudonyms.items()}
    seen: Counter[str] = Counter()

    def hidden(file: str, owner: str) -> str:
        seen[owner] += 1
        key[pseudonym := f"{owner}-{seen[owner]}"] = file
        return pseudonym

    samples = []
    for sample in corpus.samples:
        subject = pseudonyms.get(sample.label.subject, "")
        file = hidden(sample.label.file, subject or "unlabelled")
        samples.append(replace(sample, label=replace(sample.label, subject=subject, file=file)))
    # The order of a roster would give its pseudonyms away.
    samples.sort(key=lambda sample: sample.label.subject)
    missing = [hidden(file, "missing") for file in corpus.missing]
    return replace(corpus, samples=samples, missing=missing), key
