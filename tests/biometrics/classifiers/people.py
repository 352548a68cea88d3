"""Made-up measurements that stand in for templates: a size and a build for each person."""

from dataclasses import dataclass, replace

import numpy as np

USUAL = np.array([60, 72, 80, 75, 58, 85, 40, 100, 14_000, 1_050])
POWERS = np.array([1, 1, 1, 1, 1, 1, 1, 1, 2, 1])
OUTLINE = np.random.default_rng(0).uniform(-80, 80, (48, 2))


@dataclass(frozen=True)
class Figures:
    measurements: np.ndarray
    points: np.ndarray
    absolute: bool = True

    def in_pixels(self, per_mm):
        return replace(
            self,
            measurements=self.measurements * float(per_mm) ** POWERS,
            points=self.points * per_mm,
            absolute=False,
        )


def people(count, scans, noise=0.005):
    random = np.random.default_rng(1)

    def person():
        size, build, pose = random.normal(1, 0.06), random.normal(1, 0.04, 10), points(3)
        return [
            Figures(
                USUAL * size**POWERS * build * random.normal(1, noise, 10),
                (OUTLINE + pose) * size + points(100 * noise),
            )
            for _ in range(scans)
        ]

    def points(sigma):
        return random.normal(0, sigma, (48, 2))

    return {f"P{number:02}": person() for number in range(count)}
