"""Lockstep: compile a family of polynomial systems once, then solve many of its instances.

>>> import lockstep
>>> system = lockstep.System("variables x; parameters a; equation x^2 = a;")
>>> sorted(system.solve([4])[0][:, 0].real.tolist())
[-2.0, 2.0]
"""

import importlib as _importlib
from typing import Any as _Any

from ._analysis import Analysis, analyze
from ._calls import Cancelled, Error, InputError, LockstepWarning, Summary
from ._constraints import Region, box, circle, polygon
from ._design import Design, Motion
from ._evidence import Basis, Estimate
from ._following import Stop
from ._library import version as __version__
from ._limits import LeftOut, Limits
from ._proofs import Certificates, Proof
from ._roots import Kind, Roots
from ._search import Mechanisms, design
from ._solver import Options, Solver
from ._synth import Designs
from ._system import System, devices, shipped

__all__ = [
    "Analysis",
    "Basis",
    "Cancelled",
    "Certificates",
    "Design",
    "Designs",
    "Error",
    "Estimate",
    "InputError",
    "Kind",
    "LeftOut",
    "Limits",
    "LockstepWarning",
    "Mechanisms",
    "Motion",
    "Options",
    "Proof",
    "Region",
    "Roots",
    "Solver",
    "Stop",
    "Summary",
    "System",
    "__version__",
    "analyze",
    "box",
    "circle",
    "design",
    "devices",
    "polygon",
    "shipped",
]


def __getattr__(name: str) -> _Any:
    """`lockstep.torch` and `lockstep.jax` import their libraries, so they load on first use."""
    if name not in ("torch", "jax"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _importlib.import_module(f".{name}", __name__)
