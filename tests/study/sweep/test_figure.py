import math
from xml.etree import ElementTree

import pytest

import verify
from verify.paper.thresholds import gaussian
from verify.study.sweep import theory
from verify.study.sweep.figure import phase_diagram
from verify.study.sweep.spec import read_spec


def words(model, **keys):
    """The pieces of text in the figure of a quick sweep."""
    spec = {"model": model, "trials": 1, "seed": 1, "methods": ["swap"], **keys}
    (svg,) = phase_diagram(read_spec(spec), verify.sweep(spec, jobs=1).summary, ["figure.svg"]).values()
    return {element.text for element in ElementTree.fromstring(svg).findall(".//{*}text")}


def test_a_map_has_a_panel_for_each_method_and_the_theorys_curves():
    found = words("bernoulli", methods=["swap", "sdp"], grid={"n": 40, "p": [0.3, 1], "k": [4, 20, 39], "q": 0.1})
    assert {"SDP", "swap condition", "success rate", "K", "p", "asymptotic: information limit"} <= found


def test_the_scaling_of_figure_1_adds_a_panel_for_the_limit():
    found = words("gaussian", grid={"n": [30, 40], "rho": [0.3, 1]}, bisect={"mu0": [0, 20]})
    assert {
        "n = 30",
        "n = 40",
        "n → ∞, with the points of n = 40",
        "asymptotic: SDP necessary",
        "asymptotic: SDP sufficient",
    } <= found


def test_a_bisection_that_finds_nothing_still_has_a_figure():
    assert "critical p" in words("blocks", grid={"k": 4, "r": 3, "q": 1}, bisect={"p": [0, 0.1]})


def test_the_users_text_stays_text():
    def generator(noise, seed):
        return verify.generate("gaussian", n=12, k=4, mu=len(noise), seed=seed)

    title = r"<script>$\frac$ & [bold]"
    found = words(generator, grid={"noise": ["low", "high (t)"]}, figure={"title": title + "\x1b"})
    assert {title + r"\x1b", "noise", "low", "high (t)"} <= found


def test_curves_come_in_the_units_of_the_axis():
    curves = theory.at_finite_n("gaussian", "mu0", {"n": 1000, "rho": math.log(1000) / 10})
    assert curves["SDP sufficient"] * math.log(1000) / 1000**0.5 == pytest.approx(gaussian.sdp_sufficient(1000, 100))
    clique = theory.at_finite_n("bernoulli", "c", {"n": 400, "p": 1, "q": 0.5})
    assert (clique["SDP necessary"], clique["SDP sufficient"]) == (0.5, 2)
    assert theory.at_finite_n("bernoulli", "c", {"n": 400, "p": 0.9, "q": 0.5}) == {}
    assert theory.at_finite_n("gaussian", "n", {"rho": 1, "mu0": 3}) == {}
