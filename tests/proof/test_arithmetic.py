"""The checker's arithmetic, against Fractions."""

import ctypes
import ctypes.util
import operator
import platform
import sys
from contextlib import contextmanager
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array

from tests.planted import instance, mirrored
from tests.proof.steps import cliques
from verify import limits
from verify.errors import InputError, Rejected
from verify.exact.inertia import inertia
from verify.exact.rational import exact
from verify.proof.arithmetic import definite, integers
from verify.proof.arithmetic.frame import Frame, sparse_weights_to
from verify.proof.arithmetic.interval import Interval, enclose_sum
from verify.proof.arithmetic.rounding import TINY, UNIT, exactly, norm_above, sqrt_above, squares_above
from verify.proof.arithmetic.sums import exact_dot, exact_sum, set_value
from verify.proof.checker import check_proof, check_step
from verify.proof.format import Proof, Step
from verify.proof.subjects.community import Community
from verify.search.long_integers import long_integers

seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)
FINITE = st.floats(allow_nan=False, allow_infinity=False)
MODERATE = st.floats(-1e150, 1e150) | st.floats(-2, 2) | st.floats(-1e-300, 1e-300)
fractions = np.vectorize(Fraction, otypes=[object])


def encloses(interval, real):
    return np.all((fractions(interval.low) <= real) & (real <= fractions(interval.high)))


def proves(matrix, error=0):
    try:
        definite.prove_positive_definite(np.array(matrix, dtype=float), Fraction(error), "it")
    except Rejected:
        return False
    return True


@seeded
@given(st.lists(st.tuples(FINITE, FINITE), max_size=20))
def test_sums_and_dot_products_are_exact(pairs):
    left, right = np.array(pairs).reshape(-1, 2).T
    assert exact_sum(left) == sum(fractions(left))
    assert exact_dot(left, right) == sum(fractions(left) * fractions(right))


def test_long_sums_of_full_mantissas_are_exact():
    number, count = 1 - 2.0**-53, 100_001
    assert exact_sum(np.full(count, number)) == count * Fraction(number)
    assert exact_dot(np.full(count, number), np.full(count, -number)) == -count * Fraction(number) ** 2


@seeded
@given(arrays(float, (5, 5), elements=FINITE), st.sampled_from([np.asarray, csr_array]))
def test_the_value_of_a_set_is_exact(square, storage):
    matrix, rows = mirrored(square), np.array([0, 1, 3, 4])
    assert set_value(instance(storage(matrix)), rows) == sum(Fraction(matrix[pair]) for pair in combinations(rows, 2))


@seeded
@given(st.lists(MODERATE, min_size=4, max_size=4), st.sampled_from([operator.add, operator.sub, operator.mul]))
def test_an_operation_encloses_its_real_results(ends, operation):
    result = operation(Interval(*sorted(ends[:2])), Interval(*sorted(ends[2:])))
    assert all(encloses(result, operation(Fraction(x), Fraction(y))) for x in ends[:2] for y in ends[2:])
    assert Fraction(result.width) >= Fraction(result.high) - Fraction(result.low)


@seeded
@given(MODERATE, st.floats(1e-150, 1e308), st.fractions())
def test_quotients_and_fractions_are_enclosed(top, bottom, fraction):
    assert encloses(Interval.of(top) / bottom, Fraction(top) / Fraction(bottom))
    assert encloses(Interval.of(fraction), fraction)


@seeded
@given(arrays(float, (12, 3), elements=MODERATE))
def test_sums_are_enclosed_and_norms_bounded(terms):
    assert encloses(enclose_sum(terms, axis=0), fractions(terms).sum(axis=0))
    assert encloses(Interval.of(terms).sum(), fractions(terms).sum())
    assert norm_above(terms) ** 2 >= squares_above(terms) >= (fractions(terms) ** 2).sum()


def test_a_sum_that_loses_every_small_term_is_enclosed():
    terms = np.r_[1.0, np.full(5000, 2.0**-53)][:, None].repeat(2, axis=1)
    assert terms.sum(axis=0)[0] == 1
    assert encloses(enclose_sum(terms, axis=0), 1 + 5000 * UNIT)


@seeded
@given(st.fractions(min_value=0))
def test_square_roots_are_rounded_up(number):
    assert number <= sqrt_above(number) ** 2 <= number * (1 + Fraction(1, 2**60)) + Fraction(1, 2**100)


@seeded
@given(arrays(float, (4, 4), elements=MODERATE), st.integers(-2200, 400), MODERATE | st.just(0.0), st.booleans())
def test_a_frame_is_as_close_as_it_says(square, exponent, shift, sparse):
    matrix, rows = mirrored(square), np.array([2, 0, 3])
    frame = Frame(instance(csr_array(matrix) if sparse else matrix), exponent, shift)
    real = fractions(matrix) * Fraction(2) ** exponent - Fraction(shift)
    np.fill_diagonal(real, 0)
    block = fractions(frame.block(rows, np.arange(4)))
    assert (abs(block - real[rows]) <= 2 * UNIT * abs(block) + 2 * TINY).all()
    assert encloses(frame.weights_to(rows), real[rows].sum(axis=0))


def test_sparse_weights_are_enclosed_where_small_terms_are_lost_and_large_ones_cancel():
    matrix = np.zeros((300, 300))
    matrix[0, 1:] = matrix[1:, 0] = [1.0, *[2.0**-54] * 297, -1.0]
    for rows in (np.arange(1, 300), np.arange(1, 299), np.arange(3)):
        found = sparse_weights_to(csr_array(matrix), rows)
        for low, row, high in zip(found.low, matrix, found.high, strict=True):
            assert Fraction(low) <= exact_sum(row[rows]) <= Fraction(high)


@pytest.mark.parametrize("size", [5, 97, 250, 900])
def test_the_residual_counts_every_panel_and_nothing_below_the_diagonal(size):
    random = np.random.default_rng(size)
    factor, errors = random.integers(-9, 10, (2, size, size)).astype(float)
    upper = np.triu(factor).T @ np.triu(factor) + errors
    expected = 2**0.5 * np.linalg.norm(np.triu(errors))
    assert float(definite._residual_above(upper, factor)) == pytest.approx(expected, rel=1e-8)


def test_a_frame_refuses_rows_that_do_not_fit_in_memory(monkeypatch):
    monkeypatch.setattr(limits, "fits_in_memory", lambda size: False)
    with pytest.raises(InputError, match="memory"):
        Frame(instance(csr_array(cliques(3, 1))), 0, 0.5).weights_to(np.arange(3))


@pytest.mark.parametrize(
    ("work", "reason"),
    [
        (lambda: Interval.of(1.0) / Interval(-1.0, 1.0), "divisor"),
        (lambda: Interval.of(1e308) * 10.0, "overflowed"),
        (lambda: Interval.of(np.nan) + 1.0, "overflowed"),
        (lambda: exactly(np.inf), "overflowed"),
        (lambda: squares_above(np.array([1e200])), "overflowed"),
    ],
)
def test_what_cannot_be_bounded_rejects(work, reason):
    with np.errstate(all="ignore"), pytest.raises(Rejected, match=reason):
        work()


@pytest.mark.parametrize(
    "matrix",
    [[[2, 2], [2, 2]], [[1, np.nan], [np.nan, 1]], [[1e-300, 0, 1e200], [0, 1, 0], [1e200, 0, 1]], [[1, 5], [0, 1]]],
)
def test_what_fools_a_plain_cholesky_factorisation_is_not_proved_definite(matrix):
    assert not proves(matrix)


@seeded
@given(arrays(float, (5, 4), elements=st.floats(-2, 2)), st.integers(0, 60), st.integers(-1070, 500))
def test_only_definite_matrices_are_proved_to_be_and_all_that_are_clearly_so(factor, bits, exponent):
    matrix = np.ldexp(factor @ factor.T + np.eye(5) * 2.0**-bits, exponent)
    assert not proves(matrix) or inertia(exact(matrix)).positive == 5
    assert proves(matrix) or bits > 35 or abs(exponent) > 400


@pytest.mark.parametrize("size", [1, 2, 50, 400, 800])
def test_a_singular_matrix_fails_and_a_barely_definite_one_passes(size):
    factor = np.random.default_rng(size).integers(-3, 4, (size, size - 1)).astype(float)
    singular = factor @ factor.T
    gap = 1e-13 * size * (singular.trace() + 1)
    assert not proves(singular)
    assert proves(singular + gap * np.eye(size))
    assert not proves(singular + gap * np.eye(size), error=gap)


@pytest.mark.parametrize("corner", [(0, 0), (0, 399), (390, 399)])
def test_the_factorisation_is_not_trusted(monkeypatch, corner):
    matrix, factorise = np.eye(400), definite.lapack.dpotrf

    def blind(lower_triangle, lower):
        return factorise(np.eye(400) * lower_triangle[1, 1], lower=lower)

    monkeypatch.setattr(definite.lapack, "dpotrf", blind)
    assert proves(matrix)
    matrix[corner] = -2
    assert not proves(matrix)


@seeded
@given(st.lists(st.integers(-(2**300), 2**300) | st.integers(-257, 257), min_size=1, max_size=6))
def test_long_integers_are_read_as_they_were_written(numbers):
    step = Step("tie.dual", numbers=long_integers(np.array(numbers, dtype=object)))
    assert integers.read_long(step, "numbers", (len(numbers),)).tolist() == numbers


@seeded
@given(arrays(float, (3, 3), elements=FINITE), arrays(int, (2, 3), elements=st.integers(-(2**62), 2**62)))
def test_integer_matrices_are_exact(square, rows):
    whole, denominator = integers.as_integers(mirrored(square))
    rows = rows.astype(object)
    assert (integers.congruence(rows, whole) == rows @ fractions(mirrored(square)) @ rows.T * denominator).all()


def test_integers_that_round_to_a_definite_matrix_are_not_proved_definite():
    big = 2**2000
    integers.prove_integers_definite(np.array([[2 * big, big], [big, big]], dtype=object), "it")
    with pytest.raises(Rejected, match="positive definite"):
        integers.prove_integers_definite(np.array([[big, big + 1], [big + 1, big + 2]], dtype=object), "it")


@contextmanager
def control_bits(bits):
    """Set bits of the processor's MXCSR register, as another library might."""
    if (sys.platform, platform.machine(), platform.libc_ver()[0]) != ("linux", "x86_64", "glibc"):
        pytest.skip("the floating-point environment is set here only for glibc on x86-64")
    library, saved = ctypes.CDLL(ctypes.util.find_library("m")), (ctypes.c_uint32 * 8)()
    library.fegetenv(saved)
    library.fesetenv((ctypes.c_uint32 * 8)(*saved[:7], saved[7] | bits))
    try:
        yield
    finally:
        library.fesetenv(saved)


MODES = {"flush to zero": 0x8000, "subnormals are zero": 0x40, "down": 0x2000, "up": 0x4000, "to zero": 0x6000}


@pytest.mark.parametrize("mode", MODES)
def test_another_floating_point_mode_is_refused(mode):
    data, members, step = instance(cliques(3, 1) * 1e-320), np.arange(3), Step("community.separation")
    subject, no_steps = Community.of(data, members), Proof.about(data, "recovered", [], community=members)
    assert check_step(subject, step).recovered
    calls = (
        lambda: Community.of(data, members),
        lambda: check_step(subject, step),
        lambda: check_proof(data, no_steps),
    )
    for call in calls:
        with pytest.raises(InputError, match="another library"), control_bits(MODES[mode]):
            call()
