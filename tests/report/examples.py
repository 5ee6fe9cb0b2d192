"""Results made by hand, so that a page can be tested on any combination of facts."""

import numpy as np

from tests.planted import gaussian
from verify.instance import Instance
from verify.results.certify import Anatomy, CertifyResult, Diagnostics, Vertex
from verify.results.common import Condition, Verdict

AWKWARD_LABELS = [
    "<script>document.title='x'</script>",
    "=1+1",
    "[bold]",
    "$\\nosuch{x$",
    "a|b *c* _d_ `e`",
    "\x1b[2J\nnext",
    "[link](file.html) &amp; ~~f~~",
    "日本語 café",
    "long" * 60,
]


def awkward_instance(n=30):
    labels = np.array([*AWKWARD_LABELS, *(f"v{row}" for row in range(len(AWKWARD_LABELS), n))], dtype=object)
    return Instance(gaussian(n, 9, 2.0, 0), labels, "csv", ("<b>a note</b>",), source="my <i>data</i>; echo ```.csv")


def answer(instance, k, verdict="recovered", **changes):
    """A result about the first k rows, with every picture."""
    weights = instance.matrix @ (np.arange(instance.n) < k)
    label = instance.labels_of(np.array([0, instance.n - 1]))
    conditions = [
        Condition("Theorem 1", "e_min - max(e_max, K beta) > norm - beta", 1.5, ">", 7.25, False, note="It is silent."),
        Condition("Swap", "no swap gains", -2.0, "<", 0.0, True, proved=True),
    ]
    diagnostics = Diagnostics((0.25, 3.0), conditions, weights, Vertex(label[0], 1.0), Vertex(label[1], 2.0))
    movement = np.zeros(instance.n)
    movement[: min(instance.n, 9)] = np.linspace(-0.4, 0.4, min(instance.n, 9))
    anatomy = Anatomy(np.linspace(0, 9, min(instance.n, 2000)), movement, (("least eigenvalue of S", 1e-15),))
    yes = True if verdict == "recovered" else None
    fields = {
        **{"sdp_optimal": yes, "best_set": yes, "k": k, "value": 12.5, "method": "margin search", "seconds": 0.1},
        **{"instance": instance, "proof": None, "diagnose": lambda: diagnostics, "dissect": lambda: anatomy},
        **{"members": np.arange(k), "history": [(-3.0, None), (-1.0, 5.0), (0.25, 3.0)]},
    }
    return CertifyResult(Verdict(verdict), **fields | changes)
