"""A solve that PyTorch can differentiate. Only this module needs PyTorch."""

from typing import Any

import torch

from ._calls import Error
from ._gradients import refuse_names, solve_for_gradient
from ._roots import Roots
from ._solver import Solver
from ._system import System

__all__ = ["solve"]


class _Values(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    """The Jacobian is an output too, so that asking for its own gradient is an error and not 0."""

    @staticmethod
    def forward(parameters: Any, run: Any) -> tuple[Any, Any]:
        roots = run(parameters)
        return torch.as_tensor(roots.values), torch.as_tensor(roots.jacobian)

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, outputs: Any) -> None:
        ctx.shape = inputs[0].shape
        ctx.set_materialize_grads(False)
        ctx.save_for_backward(outputs[1])
        ctx.save_for_forward(outputs[1])

    @staticmethod
    def backward(ctx: Any, of_values: Any, of_jacobian: Any) -> tuple[Any, None]:
        if of_jacobian is not None:
            raise Error("roots have first derivatives only")
        if of_values is None:
            return None, None
        gradient = torch.einsum("isup,isu->ip", ctx.saved_tensors[0].conj(), of_values)
        return gradient.reshape(ctx.shape), None

    @staticmethod
    def jvp(ctx: Any, velocity: Any, _: Any) -> tuple[Any, Any]:
        (jacobian,) = ctx.saved_tensors
        rows = velocity.reshape(len(jacobian), jacobian.shape[-1])
        return torch.einsum("isup,ip->isu", jacobian, rows), torch.full_like(jacobian, torch.nan)


@torch.compiler.disable  # type: ignore[misc, untyped-decorator, unused-ignore]
def solve(system: System | Solver, parameters: Any, **keywords: Any) -> Roots:
    """`system.solve` of a tensor [instances, parameters], or of one row.

    The result's arrays are tensors on the same device. Gradients flow back from `values`, and from
    all that is taken from it, such as `roots["x"]`, `real_roots` and `nearest`.
    """
    refuse_names(parameters)
    made: list[Roots] = []

    def run(rows: Any) -> Roots:
        made.append(solve_for_gradient(system, rows, keywords))
        return made[0]

    values, jacobian = _Values.apply(torch.as_tensor(parameters, dtype=torch.complex128), run)
    roots = Roots.__new__(Roots)
    vars(roots).update(made[0].__getstate__(), values=values, jacobian=jacobian.detach())
    roots._records, roots._outcomes = map(torch.as_tensor, (roots._records, roots._outcomes))
    return roots
