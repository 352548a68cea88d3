"""Output codes: the word of ±1 that the network must answer for each class, and its reading."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

CODES = ("one-per-class", "binary", "bch-15-7", "bch-31-6", "random")

# Each decoding is a distance to a codeword, averaged over the word's bits.
DECODINGS = ("mse", "mad", "hamming")

RANDOM_BITS = 50  # The width of the network in the paper's Table 6.
RANDOM_DRAWS = 200


@dataclass(frozen=True)
class Bch:
    """A binary BCH code. Bit i of `generator` is the coefficient of x^i."""

    length: int
    message_bits: int
    generator: int

    @property
    def capacity(self) -> int:
        return 1 << self.message_bits

    def encode(self, message: int) -> int:
        """The message, followed by what remains of it after division by the generator."""
        parity_bits = self.length - self.message_bits
        remainder = message << parity_bits
        while remainder.bit_length() > parity_bits:
            remainder ^= self.generator << (remainder.bit_length() - parity_bits - 1)
        return message << parity_bits | remainder

    def words(self, count: int) -> np.ndarray:
        if count > self.capacity:
            raise ValueError(f"BCH codes serve at most {self.capacity:,} classes, not {count:,}.")
        return _bits(np.array([self.encode(message) for message in range(count)]), self.length)


BCH_15_7 = Bch(15, 7, 0x1D1)  # Minimum distance 5.
BCH_31_6 = Bch(31, 6, 0x32DEA27)  # 15.
BCH_31_11 = Bch(31, 11, 0x1626D5)  # 11. Takes over when either of the above runs out of words.


def code_book(code: str, classes: int, random: np.random.RandomState) -> np.ndarray:
    """A row of ±1 for each class. Columns that are the same for all teach nothing and go."""
    bits: np.ndarray
    match code:
        case "one-per-class":
            bits = np.eye(classes)
        case "binary":
            bits = _bits(np.arange(classes), classes.bit_length())
        case "bch-15-7" | "bch-31-6":
            bch = BCH_15_7 if code == "bch-15-7" else BCH_31_6
            bits = (bch if classes <= bch.capacity else BCH_31_11).words(classes)
        case "random":
            draws = (random.randint(2, size=(classes, RANDOM_BITS)) for _ in range(RANDOM_DRAWS))
            bits = max(draws, key=minimum_distance)
        case _:
            raise ValueError(f"The output code must be one of {', '.join(CODES)}, not {code!r}.")
    return 2.0 * bits[:, np.ptp(bits, axis=0) > 0] - 1


def minimum_distance(words: np.ndarray) -> int:
    """The fewest bits in which two of the words differ. Takes 0/1 or ±1."""
    signs = np.where(words > 0, 1, -1).astype(np.float32)
    agreement = signs @ signs.T
    np.fill_diagonal(agreement, -np.inf)
    return int(words.shape[1] - agreement.max()) // 2


def decode(outputs: np.ndarray, book: np.ndarray, decoding: str) -> np.ndarray:
    """One minus the distance from each row of outputs to each codeword."""
    match decoding:
        case "mse":
            return 1 - cdist(outputs, book, "sqeuclidean") / book.shape[1]
        case "mad":
            return 1 - cdist(outputs, book, "cityblock") / book.shape[1]
        case "hamming":
            return 1 - cdist(outputs > 0, book > 0, "hamming")
    raise ValueError(f"The decoding must be one of {', '.join(DECODINGS)}, not {decoding!r}.")


def _bits(numbers: np.ndarray, width: int) -> np.ndarray:
    return numbers[:, None] >> np.arange(width)[::-1] & 1
