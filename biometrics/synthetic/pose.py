"""A hand as it lies for one scan: its outline, and the landmarks that are true of it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from biometrics.synthetic.anatomy import MEAN_PALM, SPLAY_DEGREES, Anatomy
from biometrics.synthetic.curves import Knot, Points, curve_through, heading

CLOSED_DEGREES = np.array([24.0, -6.0, 0.0, 6.0, 11.0])
KNUCKLE_DEPTHS = np.array([10.0, 5.0, 5.0, 5.0, 5.0])
"""How far below its base each finger's outline swings."""
ARM_LENGTH = 330.0
"""Enough to leave the bed at any angle."""


@dataclass(frozen=True)
class Finger:
    base: Points
    degrees: float
    length: float
    profile: Points
    bends: Points
    rounding: float

    @property
    def axis(self) -> Points:
        return heading(self.degrees)

    def place(self, marks: Points) -> Points:
        """From [across, along], which run from −1 to 1 and from 0 to 1, to the hand's frame."""
        across, along = marks[..., :1], marks[..., 1:]
        half_width = np.interp(along, np.linspace(0, 1, len(self.profile)), self.profile) / 2
        bows = np.sin(np.pi * along * np.arange(1, len(self.bends) + 1)) * np.sin(np.pi * along)
        sideways = across * half_width + (bows @ self.bends)[..., None]
        return self.base + along * self.length * self.axis + sideways * heading(self.degrees + 90)

    @cached_property
    def outline(self) -> Points:
        """Up the side that faces the thumb, over the tip, and down the other."""
        cap = self.rounding * self.profile[-1] / self.length
        arc = np.linspace(0, np.pi / 2, 16)
        shaft = np.linspace(0.03, 1 - cap, 24, endpoint=False)
        side = np.column_stack(
            [np.r_[np.ones_like(shaft), np.cos(arc)], np.r_[shaft, 1 - cap + cap * np.sin(arc)]]
        )
        return self.place(np.concatenate([side, side[-2::-1] * [-1, 1]]))

    @property
    def direction(self) -> Points:
        """Of the straight line that best fits the middle of the shaft, which is not straight."""
        along = np.linspace(0.2, 0.8, 13)
        slope = np.polyfit(along, self.place(np.column_stack([0 * along, along])), 1)[0]
        return slope / np.hypot(*slope)

    @property
    def tip(self) -> Points:
        return self.base + self.length * self.axis

    @property
    def entry(self) -> Knot:
        return self.outline[0], self.outline[1] - self.outline[0]

    @property
    def exit(self) -> Knot:
        return self.outline[-1], self.outline[-1] - self.outline[-2]


@dataclass(frozen=True)
class Pose:
    anatomy: Anatomy
    fingers: list[Finger]
    arm_degrees: float
    palm_stretch: Points

    def on_palm(self, marks: Points) -> Points:
        """From the mean palm to this one."""
        return marks * self.anatomy.palm_scale * self.palm_stretch

    def on_arm(self, marks: Points) -> Points:
        """From [half-widths of the wrist, millimetres from it] to the hand's frame."""
        across = marks[..., :1] * self.anatomy.wrist_width / 2 * heading(self.arm_degrees + 90)
        return across - marks[..., 1:] * heading(self.arm_degrees)

    @cached_property
    def webs(self) -> list[Points]:
        thumb, index = self.fingers[:2]
        edge = (thumb.outline[-1] + [-8.5, 5.5], heading(-14))
        return [
            curve_through([thumb.exit, edge, index.entry]),
            *(curve_through([a.exit, b.entry]) for a, b in pairwise(self.fingers[1:])),
        ]

    @cached_property
    def thumb_edge(self) -> Points:
        """From the far end of the arm to the base of the thumb."""
        far, near, wrist = self.on_arm(np.array([[1.45, ARM_LENGTH], [1.06, 55], [1, 8]]))
        up = self.arm_degrees
        knots = [(far, heading(up - 1)), (near, heading(up - 4)), (wrist, heading(up + 6))]
        ball = (wrist + self.fingers[0].outline[0]) / 2 + [1.5, -1.5]
        return curve_through([*knots, (ball, heading(38)), self.fingers[0].entry])

    @cached_property
    def little_edge(self) -> Points:
        """From the base of the little finger to the far end of the arm."""
        wrist, near, far = self.on_arm(np.array([[-1, 8], [-1.06, 55], [-1.45, ARM_LENGTH]]))
        down = self.arm_degrees + 180
        side, heel = self.on_palm(np.array([[-MEAN_PALM[0] - 2.5, 62], [-39.5, 19]]))
        return curve_through(
            [
                self.fingers[4].exit,
                (side, heading(182)),
                (heel - [self.anatomy.heel_bulge, 0], heading(160)),
                (wrist, heading(down - 6)),
                (near, heading(down + 4)),
                (far, heading(down + 1)),
            ]
        )

    @property
    def parts(self) -> list[Points]:
        """Polygons whose union is the hand. One would cross itself where fingers overlap."""
        palm = np.concatenate([self.thumb_edge, *self.webs, self.little_edge])
        return [palm, *(np.vstack([f.outline, f.base - 4 * f.axis]) for f in self.fingers)]

    @property
    def tips(self) -> Points:
        return np.array([finger.tip for finger in self.fingers])

    @cached_property
    def valleys(self) -> Points:
        """The deepest point of each web, going down between its two fingers."""
        pairs = zip(self.webs, pairwise(self.fingers), strict=True)
        return np.array([_lowest(web, a.direction + b.direction) for web, (a, b) in pairs])

    @property
    def finger_lengths(self) -> Points:
        """From each tip to the middle of its base, which ends at a valley or opposite one."""
        thumb, index, _, _, little = self.fingers
        first, second, third, fourth = self.valleys
        outer_side = len(thumb.outline) // 2
        bases = [
            (first, _nearest(first, self.thumb_edge, thumb.outline[:outer_side])),
            (second, _nearest(second, self.webs[0], index.outline[:outer_side])),
            (second, third),
            (third, fourth),
            (fourth, _nearest(fourth, little.outline[outer_side:], self.little_edge)),
        ]
        return np.linalg.norm(self.tips - np.mean(bases, axis=1), axis=1)


def _lowest(curve: Points, upwards: Points) -> Points:
    """Between the curve's points, by a parabola through the lowest three."""
    heights = curve @ upwards
    at = int(np.clip(np.argmin(heights), 1, len(curve) - 2))
    before, here, after = heights[at - 1 : at + 2]
    shift = np.clip((before - after) / (2 * (before - 2 * here + after) + 1e-12), -1, 1)
    return curve[at] + shift * (curve[at + 1] - curve[at - 1]) / 2


def _nearest(point: Points, *curves: Points) -> Points:
    line = np.concatenate(curves)
    starts, steps = line[:-1], np.diff(line, axis=0)
    shares = ((point - starts) * steps).sum(axis=1) / ((steps**2).sum(axis=1) + 1e-12)
    feet = starts + shares.clip(0, 1)[:, None] * steps
    return feet[np.argmin(np.linalg.norm(feet - point, axis=1))]


def lay_down(anatomy: Anatomy, spread: float, pressure: float, random: np.random.Generator) -> Pose:
    """Nobody repeats a pose: fingers swing a little, and flesh flattens under pressure."""
    splay = anatomy.splay + random.uniform(-1, 1, 5) * [5, 2, 1.5, 1.5, 3]
    degrees = CLOSED_DEGREES + spread * (splay - CLOSED_DEGREES)
    lengths = anatomy.lengths * random.normal(1, [0.008, 0.003, 0.003, 0.003, 0.004])
    flattening = 1 + 0.025 * (pressure - 0.5) + random.normal(0, 0.005, (5, 1))
    fingers = [
        Finger(base + depth * (heading(angle) - heading(usual)), angle, *form)
        for base, depth, angle, usual, *form in zip(
            anatomy.bases,
            KNUCKLE_DEPTHS,
            degrees,
            SPLAY_DEGREES,
            lengths,
            anatomy.profiles * flattening,
            anatomy.bends,
            anatomy.rounding,
            strict=True,
        )
    ]
    return Pose(anatomy, fingers, random.uniform(-9, 9), random.normal(1, [0.007, 0.004]))
