"""A fitted classifier as bytes: its settings in JSON and its arrays, with nothing executable."""

import io
import json

import numpy as np

from .base import Classifier
from .methods import PAPER_METHODS

KINDS = {type(each.prototype).__name__: type(each.prototype) for each in PAPER_METHODS.values()}


def dump(classifier: Classifier) -> bytes:
    header = json.dumps({"kind": type(classifier).__name__, "settings": classifier.get_params()})
    fitted = {name: value for name, value in vars(classifier).items() if name.endswith("_")}
    fitted["classes_"] = classifier.classes_.tolist()  # An array of objects would need a pickle.
    buffer = io.BytesIO()
    np.savez_compressed(buffer, header=header, **fitted)
    return buffer.getvalue()


def load(data: bytes) -> Classifier:
    with np.load(io.BytesIO(data), allow_pickle=False) as archive:
        stored = {name: array if array.ndim else array.item() for name, array in archive.items()}
    header = json.loads(stored.pop("header"))
    classifier = KINDS[header["kind"]](**header["settings"])
    for name, value in stored.items():
        setattr(classifier, name, value)
    classifier.prepare()
    return classifier
