"""The parameters that a grid may name, and how they become the arguments of ``generate``."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from verify.errors import InputError
from verify.limits import MAX_VERTICES, require_dense, require_sparse

Values = dict[str, Any]


@dataclass(frozen=True)
class Parameter:
    """An argument of ``generate``, measured in a ``unit`` that depends on n and K. ``label`` names it on an axis."""

    argument: str
    label: str
    unit: Callable[[float, float], float] = lambda n, k: 1.0


PARAMETERS = {
    "n": Parameter("n", "n"),
    "k": Parameter("k", "K"),
    "r": Parameter("r", "r = n / K"),
    "rho": Parameter("k", "\N{GREEK SMALL LETTER RHO} = K log n / n", lambda n, k: n / math.log(n)),
    "c": Parameter("k", "c = K / √n", lambda n, k: math.sqrt(n)),
    "mu": Parameter("mu", "μ"),
    "mu0": Parameter("mu", "μ₀ = μ √n / log n", lambda n, k: math.log(n) / math.sqrt(n)),
    "p": Parameter("p", "p"),
    "a": Parameter("p", "a = p n / log² n", lambda n, k: math.log(n) ** 2 / n),
    "alpha": Parameter("p", "\N{GREEK SMALL LETTER ALPHA} = p K / log n", lambda n, k: math.log(n) / k),
    "q": Parameter("q", "q"),
    "b": Parameter("q", "b = q n / log² n", lambda n, k: math.log(n) ** 2 / n),
    "beta": Parameter("q", "β = q K / log n", lambda n, k: math.log(n) / k),
}

# For each model: groups of parameters, and how many of each group it takes.
MODELS = {
    "gaussian": {("n",): 1, ("k", "rho", "c"): 1, ("mu", "mu0"): 1},
    "bernoulli": {("n",): 1, ("k", "rho", "c"): 1, ("p", "a"): 1, ("q", "b"): 1},
    "blocks": {("n", "k", "r"): 2, ("p", "alpha"): 1, ("q", "beta"): 1},
}

# Raising one of these only adds weight inside the community.
SIGNALS = ("mu", "mu0", "p", "a", "alpha")


def require_names(model: str, names: Collection[str]) -> None:
    """Refuse parameters that do not fix one instance of ``model``."""
    known = [name for group in MODELS[model] for name in group]
    for name in names:
        if name not in known:
            raise InputError(f"the {model} model has no parameter {name!r}: choose from {', '.join(known)}")
    for group, count in MODELS[model].items():
        given = [name for name in group if name in names]
        if len(given) != count:
            wanted = group[0] if len(group) == 1 else f"exactly {count} of {', '.join(group)}"
            raise InputError(f"the {model} model needs {wanted}, and the spec gives {', '.join(given) or 'none'}")


def sizes(values: Mapping[str, Any]) -> tuple[float, float]:
    """n and K, before K is rounded."""
    if "r" in values:
        return (values["n"], values["n"] / values["r"]) if "n" in values else (values["k"] * values["r"], values["k"])
    name = next(name for name in ("k", "rho", "c") if name in values)
    return values["n"], values[name] * PARAMETERS[name].unit(values["n"], math.nan)


def signals(values: Mapping[str, Any], n: float, k: float) -> Values:
    """Those of mu, p and q that ``values`` fix."""
    parameters = ((PARAMETERS[name], value) for name, value in values.items())
    return {each.argument: value * each.unit(n, k) for each, value in parameters if each.argument in ("mu", "p", "q")}


def arguments(model: str, values: Mapping[str, Any]) -> Values:
    """What ``generate`` takes at one point of a grid. A K that comes from a scaling is rounded."""
    for name in {"n", "k", "r"} & values.keys():
        if not (isinstance(values[name], int) and 2 <= values[name] <= MAX_VERTICES):
            raise InputError(f"{name} must be a whole number from 2 to {MAX_VERTICES:,}")
    n, size = sizes(values)
    if not 1.5 <= size < n - 0.5:
        raise InputError(f"K is {size:.6g}, and must be from 2 to n - 1")
    n, k = int(n), int(size + 0.5)
    if model == "blocks" and (n % k or k != size):
        raise InputError(f"{n} vertices do not split into blocks of {size:.6g}")
    found = signals(values, n, k)
    for name, value in found.items():
        if not (math.isfinite(value) if name == "mu" else 0 <= value <= 1):
            raise InputError(f"{name} is {value:.6g}, and must be {'finite' if name == 'mu' else 'from 0 to 1'}")
    if model == "gaussian":
        require_dense(n)
    else:
        require_sparse(n, int(found["q"] * n * n / 2))
    return {"n": n, "k": k, **found}


def describe(values: Mapping[str, Any]) -> str:
    """A point of the grid, for a message.

    >>> describe({"n": 200, "mu": 1.25})
    'n = 200, mu = 1.25'
    """
    return ", ".join(f"{name} = {value}" for name, value in values.items())
