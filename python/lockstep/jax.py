"""A solve that JAX can differentiate, compile and map. Only this module needs JAX."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from ._calls import InputError
from ._gradients import refuse_names, solve_for_gradient
from ._solver import Options, Solver
from ._system import System

__all__ = ["Roots", "solve"]


class Roots(NamedTuple):
    """The arrays of `lockstep.Roots` of the same names. Only `values` has derivatives."""

    values: Any  #: [..., slots, unknowns]
    kind: Any  #: [..., slots]
    real: Any  #: [..., slots]
    count: Any  #: [...]
    real_count: Any  #: [...]
    failed: Any  #: [...]


def _shapes(solver: Solver, batch: tuple[int, ...]) -> list[Any]:
    """Those of `Roots`, and then the Jacobian's."""
    number = jax.dtypes.canonicalize_dtype(np.complex128)
    slots = (*batch, solver.slots)
    values = (*slots, len(solver.system.unknowns))
    return [
        jax.ShapeDtypeStruct(*each)
        for each in [(values, number), (slots, np.uint8), (slots, np.bool_)]
        + [(batch, np.int32)] * 3
        + [((*values, len(solver.system.parameters)), number)]
    ]


def _call(solver: Solver, keywords: dict[str, Any], parameters: Any, jacobian: bool) -> list[Any]:
    names = [*Roots._fields, "jacobian"][: len(Roots._fields) + jacobian]
    wanted = _shapes(solver, parameters.shape[:-1])[: len(names)]

    def run(given: Any) -> list[Any]:
        rows = np.asarray(given).reshape(-1, given.shape[-1])
        roots = (
            solve_for_gradient(solver, rows, keywords)
            if jacobian
            else solver.solve(rows, **keywords)
        )
        mapped = given.shape[: given.ndim - parameters.ndim]
        return [
            getattr(roots, name).astype(like.dtype).reshape(mapped + like.shape)
            for name, like in zip(names, wanted)
        ]

    # Outside `jit`, a direct call lets errors through as they are, and compiles nothing.
    if not isinstance(parameters, jax.core.Tracer):
        return [*map(jnp.asarray, run(parameters))]
    return [*jax.pure_callback(run, wanted, parameters, vmap_method="expand_dims")]


def solve(system: System | Solver, parameters: Any, **keywords: Any) -> Roots:
    """`system.solve` of an array [..., parameters], whose leading axes the results keep.

    The work is in double precision. So are the results, if JAX has `jax_enable_x64`.
    """
    refuse_names(parameters)
    if isinstance(system, System):
        options = {key: keywords.pop(key) for key in Options.__annotations__ if key in keywords}
        system = system._kept_solver(options)
    solver, given = system, jnp.asarray(parameters)
    if given.shape[-1:] != (len(solver.system.parameters),):
        raise InputError(
            f"the parameters have the shape {given.shape}, and the system takes "
            f"(..., {len(solver.system.parameters)})"
        )

    def primal(rows: Any) -> Roots:
        return Roots(*_call(solver, keywords, rows, False))

    def with_tangent(rows: tuple[Any], velocities: tuple[Any]) -> tuple[Roots, Roots]:
        *arrays, jacobian = _call(solver, keywords, rows[0], True)
        rates = (jacobian * velocities[0][..., None, None, :]).sum(-1)
        still = [np.zeros(array.shape, jax.dtypes.float0) for array in arrays[1:]]
        return Roots(*arrays), Roots(rates, *still)

    differentiable = jax.custom_jvp(primal)
    differentiable.defjvp(with_tangent)
    roots: Roots = differentiable(given.astype(jax.dtypes.canonicalize_dtype(np.complex128)))
    return roots
