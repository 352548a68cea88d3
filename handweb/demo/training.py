"""A version that trains while the demo starts, and then waits to be compared and activated."""

from handweb.demo.cast import Cast
from handweb.training.retraining import retrain


def fill(cast: Cast) -> None:
    retrain(cast.admin.actor)
