"""What the differentiable solves of PyTorch and JAX share."""

from typing import Any

from ._calls import InputError, warn
from ._roots import Roots
from ._solver import Solver
from ._system import System


def refuse_names(parameters: Any) -> None:
    if isinstance(parameters, str) or hasattr(parameters, "keys"):
        raise InputError(
            "a differentiable solve takes one array; stack its columns in the order of "
            "`system.parameters`"
        )


def solve_for_gradient(source: System | Solver, rows: Any, keywords: dict[str, Any]) -> Roots:
    """A NaN would spread to every gradient, even from a root that nothing uses, so it becomes 0."""
    roots = source.solve(rows, **{**keywords, "jacobian": True})
    first = roots.jacobian[..., 0, 0]
    irregular = first != first  # NaN, in any library's arrays
    if count := int(irregular.sum()):
        roots.jacobian[irregular] = 0
        warn(
            f"{count} roots are not regular, or too nearly singular, so they have no derivative "
            "and pass on no gradient"
        )
    return roots
