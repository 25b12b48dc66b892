"""Derivatives of roots by parameters, against closed forms and finite differences."""

import importlib
import subprocess
import sys

import numpy as np
import pytest
from test_following import ARM
from test_python import CIRCLE, ls  # noqa: F401

# ruff: noqa: F811
# Complex coefficients, functions of parameters, a pole, and units far from 1.
AWKWARD = """variables x, y, z; parameters a, b, c;
equation 1e6*x*y + sin(a)*z = 2 + I, x/(z + b) + y^2 = exp(c)/b, 1e-5*z^2 + a*x*z = c*y;"""


def circle_jacobian(values, r):
    x, y = np.moveaxis(values, -1, 0)
    rows = [[r[:, None] * x, -y], [-r[:, None] * y, x]]
    return np.moveaxis(np.array(rows) / (x * x - y * y), (0, 1), (-2, -1))


@pytest.mark.parametrize("disable", ["compiler", "interpreter"])
def test_the_jacobian_has_its_closed_form(ls, device, disable):
    rows = np.random.default_rng(1).normal(size=(300, 2, 2)) @ [1, 1j]
    roots = ls.System(CIRCLE).solve(rows, jacobian=True, device=device, disable=disable)
    assert roots.jacobian.shape == (300, 4, 2, 2)
    np.testing.assert_allclose(roots.jacobian, circle_jacobian(roots.values, rows[:, 0]), 1e-11)


@pytest.mark.parametrize(("text", "row"), [(AWKWARD, [0.7, 1.3, -0.4]), (ARM, [2.5, 3])])
def test_the_jacobian_agrees_with_finite_differences(ls, text, row):
    system, step = ls.System(text), 1e-6 * np.eye(len(row))
    roots = system.solve(row, jacobian=True)
    ahead, behind = system.solve(row + step), system.solve(row - step)
    assert roots.count[0] >= 2 and not roots.failed.any()
    for root, jacobian in zip(roots[0], roots.jacobian[0][roots.kind[0] != 0], strict=True):
        rates = (ahead.nearest(root, real=False) - behind.nearest(root, real=False)).T / 2e-6
        assert (abs(jacobian - rates) < 1e-6 * (abs(rates) + abs(root)[:, None])).all()


def test_an_angle_far_from_real_has_its_derivative(ls):
    a = np.array([0.5, 2, 1e3, 1e6j, 1e9])
    roots = ls.System("angle variables t; parameters a; equation cos(t) = a;").solve(
        a, jacobian=True
    )
    np.testing.assert_allclose(roots.jacobian[..., 0, 0], -1 / np.sin(roots["t"]), 1e-12)


@pytest.mark.parametrize("disable", ["compiler", "interpreter"])
@pytest.mark.parametrize(
    "equations", ["x^3 - 3*x^2 + 3*x = 1 + a, y = x", "y = x^2, x*y - 3*y + 3*x = 1 + a"]
)
def test_a_derivative_that_is_lost_to_rounding_is_nan(ls, equations, disable):
    system = ls.System(f"variables x, y; parameters a; equation {equations};")
    a = 10.0 ** -np.arange(6, 28, 3)
    roots = system.solve(a, jacobian=True, disable=disable)
    exact, found = 1 / (3 * (roots["x"] - 1) ** 2), roots.jacobian[..., 0, 0]
    lost = np.isnan(found)
    assert (roots.kind == ls.Kind.REGULAR).all() and not lost[:4].any() and lost[-2:].all()
    np.testing.assert_allclose(found[~lost], exact[~lost], 0.01)
    with pytest.warns(ls.LockstepWarning, match=f"{lost.sum()} roots are not regular, or too"):
        passed = importlib.import_module("lockstep._gradients").solve_for_gradient(
            system, a, {"disable": disable}
        )
    assert not passed.jacobian[lost].any() and passed.jacobian[~lost].all()


def test_only_regular_roots_have_derivatives(ls):
    system = ls.System("variables x; parameters a, b; equation x^2 = a + 2*b;")
    for more in {}, {"digits": 20}, {"certify": True}:
        with pytest.warns(match="could not be certified") if "certify" in more else np.errstate():
            roots = system.solve([[0, 0], [2, 1]], jacobian=True, **more)
        assert (
            np.isnan(roots.jacobian[roots.kind == ls.Kind.SINGULAR]).all() and roots.count[0] == 1
        )
        assert not roots.jacobian[roots.kind == 0].any()
        assert roots.jacobian[1, :, 0] == pytest.approx([1, 2] / (2 * roots.values[1]))
    assert system.solve([[2, 1]] * 2, out=roots).jacobian is None
    with pytest.raises(ls.InputError, match="as numbers"):
        system.solve("a=1, b=2", jacobian=True)
    with pytest.raises(ls.InputError, match="no parameters"):
        ls.System("variables x; equation x^2 = 2;").solve(jacobian=True)


@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_gpu_arrays_are_differentiated_and_sifted_where_they_lie(ls, has_gpu, library):
    if not has_gpu:
        pytest.skip("no GPU")
    xp = pytest.importorskip(library)
    rows = np.random.default_rng(2).normal(size=(20000, 2)) * [3, 1]
    rows[::97, 1] = np.nan
    there = xp.asarray(rows, device="cuda") if library == "torch" else xp.asarray(rows)
    limits = {"bounds": {"x": (0, None)}, "skip_nonfinite": True}
    circle = ls.System(CIRCLE)
    far, expected = circle.solve(there, jacobian=True, **limits), circle.solve(rows, **limits)
    assert type(far.jacobian) is type(far["x"]) is type(far.nearest([1, 1])) is type(there)
    roots = far.on_host()
    assert roots.left_out == expected.left_out and roots.left_out.skipped == 207
    assert (roots.count == expected.count).all() and roots.summary.roots == roots.count.sum()
    with np.errstate(invalid="ignore"):
        exact = circle_jacobian(roots.values, rows[:, 0])
    np.testing.assert_allclose(roots.jacobian[roots.real], exact[roots.real], 1e-8)
    assert "<table>" in far._repr_html_()
    sweep = circle.solve(there[1:60], branches=True)
    assert type(sweep.branch) is type(there) and "<svg" in sweep.plot()


def test_a_system_too_large_for_a_gpus_threads_is_still_differentiated(ls, has_gpu):
    if not has_gpu:
        pytest.skip("no GPU")
    cupy = pytest.importorskip("cupy")
    system = ls.System(
        "variables x; parameters a[1..600]; equation x^2 = sum(j*a[j] for j in 1..600);"
    )
    roots = system.solve(cupy.ones((3, 600)), jacobian=True).on_host()
    np.testing.assert_allclose(roots.jacobian[..., 0, :], np.arange(1, 601) / (2 * roots.values))


def test_neither_library_is_needed(ls):
    code = "import sys, lockstep; assert not {'torch', 'jax'} & set(sys.modules)"
    path = f"import sys; sys.path.insert(0, {ls.__path__[0] + '/..'!r}); "
    subprocess.run([sys.executable, "-c", path + code], check=True)


# ---- PyTorch ----


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_torch_gradients_agree_with_finite_differences(ls, torch, device, dtype):
    system = ls.System(CIRCLE)
    rows = torch.tensor([[5, 11], [1, 2], [3, -1]], dtype=getattr(torch, dtype))
    rows = rows.to("cuda" if device == "gpu" else "cpu").requires_grad_()
    marks = system.solve(rows.detach().cpu()).values[:, 0]

    def root(rows):
        return ls.torch.solve(system, rows).nearest(marks, real=False)

    assert root(rows).device == rows.device
    assert torch.autograd.gradcheck(root, rows, check_forward_ad=True)
    if dtype == "float64":
        by_rows = torch.func.jacrev(lambda rows: root(rows).real)(rows)
        assert torch.allclose(
            by_rows, torch.autograd.functional.jacobian(lambda r: root(r).real, rows)
        )


def test_torch_fits_a_parameter_in_single_precision(ls, torch):
    arm, tip = ls.System(ARM).solver(), torch.tensor([3.0, 3.0], requires_grad=True)
    optimiser, wanted = torch.optim.LBFGS([tip], line_search_fn="strong_wolfe"), [20.0, 70.0]

    def loss():
        optimiser.zero_grad()
        angles = ls.torch.solve(arm, tip, real_only=True).nearest(wanted, 0)
        value = ((angles - torch.tensor(wanted)) ** 2).sum()
        value.backward()
        return value

    optimiser.step(loss)
    exact = 3 * np.exp(1j * np.radians(20)) + 2j
    assert tip.grad.dtype == torch.float32
    assert tip.tolist() == pytest.approx([exact.real, exact.imag], abs=1e-4)


def test_torch_keeps_the_digits_of_a_list_and_compiles_around_a_solve(ls, torch):
    system = ls.System("variables x; parameters a; equation x^2 = a;")
    assert ls.torch.solve(system, [0.1]).real_roots().max() == pytest.approx(0.1**0.5, 1e-14)
    a = torch.tensor([4.0], requires_grad=True)
    function = torch.compile(lambda a: ls.torch.solve(system, a).nearest([1]), backend="eager")
    function(a).sum().backward()
    assert a.grad.tolist() == [0.25]
    with pytest.raises(ls.InputError, match="takes one array"):
        ls.torch.solve(system, {"a": a})


def test_torch_says_what_has_no_derivative(ls, torch):
    system = ls.System("variables x; parameters a; equation x^2 = a;")
    a = torch.tensor([0, 4, np.nan], requires_grad=True)
    with pytest.warns(ls.LockstepWarning, match="1 roots are not regular"):
        roots = ls.torch.solve(system, a, skip_nonfinite=True)
    (first,) = torch.autograd.grad(roots.real_roots(1).max(), a, create_graph=True)
    assert first.tolist() == [0, 0.25, 0] and roots.skipped.tolist() == [False, False, True]
    assert "<table>" in roots._repr_html_()
    with pytest.raises(ls.Error, match="first derivatives only"):
        first.sum().backward()


# ---- JAX ----


@pytest.fixture
def jax(monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    module = pytest.importorskip("jax")
    yield module
    module.config.update("jax_enable_x64", False)


def test_jax_gradients_agree_with_finite_differences(ls, jax, device):
    from jax.test_util import check_grads

    jax.config.update("jax_enable_x64", True)
    system = ls.System(CIRCLE)

    def energy(rows):
        values = ls.jax.solve(system, rows, device=device).values
        return (jax.numpy.exp(values[..., 0] / 3) * values[..., 1] ** 2).sum(-1)

    rows = np.array([[5, 11], [1, 2], [3, -1.0]])
    for given in rows, rows + 0.3j:
        for function in energy, jax.jit(energy), jax.jit(jax.vmap(energy)):
            check_grads(function, (given,), order=1, eps=1e-5, atol=1e-7, rtol=1e-7)
    mapped = jax.vmap(jax.grad(lambda row: energy(row).real))(rows)
    np.testing.assert_allclose(mapped, jax.grad(lambda rows: energy(rows).real.sum())(rows))


def test_jax_in_single_precision(ls, jax):
    system = ls.System("variables x; parameters a; equation x^2 = a;")
    roots = jax.jit(lambda a: ls.jax.solve(system, a, positive=True))(np.array([[4.0], [-1]]))
    assert roots.values.dtype == np.complex64 and roots.real_count.tolist() == [1, 0]
    slope = jax.grad(lambda a: ls.jax.solve(system, a, positive=True).values.real.sum())
    assert slope(np.array([4.0])).tolist() == [0.25]
    with pytest.raises(ValueError, match="JVP"):
        jax.jacfwd(slope)(np.array([4.0]))
    with pytest.raises(ls.InputError, match="the shape"):
        ls.jax.solve(system, np.ones((3, 2)))
    with pytest.raises(ls.InputError, match="takes one array"):
        ls.jax.solve(system, {"a": 4.0})
