"""Certificates: what interval arithmetic proved of each root."""

import enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._calls import copy_of, warn
from ._library import c


class Proof(enum.IntEnum):
    """Whether a point is certified, or why it is not."""

    UNTRIED = c.PROOF_UNTRIED
    CERTIFIED = c.PROOF_CERTIFIED
    FAILED = c.PROOF_FAILED
    INACCURATE = c.PROOF_INACCURATE
    EXCLUDED = c.PROOF_EXCLUDED
    REPEATED = c.PROOF_REPEATED


class Certificates:
    """Arrays with an entry for each point, or for each slot of `Roots`."""

    proof: NDArray[np.uint8]  #: each a `Proof`
    certified: NDArray[np.bool_]  #: within 1e-8 of a regular root that no other of these has
    real: NDArray[np.bool_]  #: that root is proved to be real
    not_real: NDArray[np.bool_]  #: it is proved not to be

    def __init__(self, records: NDArray[np.uint8]) -> None:
        self.proof = records[..., c.certificate.proof.offset]
        self.certified = self.proof == Proof.CERTIFIED
        answers = records[..., c.certificate.real.offset]
        self.real, self.not_real = answers == c.ANSWER_YES, answers == c.ANSWER_NO

    def __repr__(self) -> str:
        return f"<Certificates: {self.certified.sum()} certified, {self.real.sum()} real>"


class Tally:
    """The proofs of one call, summed over its deliveries."""

    def __init__(self) -> None:
        self.proofs = c.proofs()  # which the library fills in
        self.certified = self.real = self.not_real = self.relabelled = 0

    def take(self, *shape: int) -> NDArray[np.uint8]:
        """Counts the delivery in hand, and copies its certificates."""
        for name in "certified", "real", "not_real", "relabelled":
            setattr(self, name, getattr(self, name) + getattr(self.proofs, name))
        return copy_of(self.proofs.certificates, np.uint8, *shape, 2)

    def warn(self, roots: int, quality: str = "real") -> None:
        if self.certified < roots:
            warn(f"{roots - self.certified} of {roots} roots could not be certified")
        if undecided := self.certified - self.real - self.not_real:
            warn(
                f"for {undecided} certified roots, neither being {quality} nor its opposite "
                "could be proved"
            )
        if self.relabelled:
            warn(f"the proof contradicts `real` for {self.relabelled} roots, so it was corrected")

    def warn_of_synthesis(self, counts: Any) -> None:
        self.warn(counts.roots, "physical")
        if self.real + counts.losses.not_physical > counts.roots:
            warn("more roots are proved physical than were taken to be, so designs are missing")
        if self.not_real > counts.losses.not_physical:
            warn("some roots that were taken to be physical are proved not to be")
