import itertools
from fractions import Fraction

import numpy as np
import pytest

import verify
from tests.planted import gaussian


@pytest.fixture(scope="module")
def proved():
    matrix = gaussian(60, 15, 2.0, 0)
    return matrix, verify.certify(matrix, range(15)).proof


def test_a_saved_proof_gives_its_claim(proved, tmp_path):
    matrix, proof = proved
    proof.save(tmp_path / "proof.npz")
    result = verify.check(matrix, tmp_path / "proof.npz")
    assert (result.valid, result.claim, result.community) == (True, "recovered", list(range(15)))
    assert result.value == pytest.approx(matrix[:15, :15].sum() / 2)
    assert "only optimum" in result.statement


def test_a_valid_proof_of_something_else_fails(proved):
    assert verify.check(*proved, expect="recovered", community=range(15)).valid
    assert verify.check(*proved, expect="optimal").valid
    assert "not 'not-recovered'" in verify.check(*proved, expect="not-recovered").reason
    assert "not about the community" in verify.check(*proved, community=range(1, 16)).reason
    with pytest.raises(ValueError, match="no claim"):
        verify.check(*proved, expect="great")


def test_recheck_claims_only_what_holds_for_the_new_matrix(proved):
    matrix, proof = proved
    nearby = matrix * (1 + 1e-15)
    assert "hashes differ" in verify.check(nearby, proof).reason
    assert verify.check(nearby, proof, recheck=True).rechecked
    rejected = verify.check(gaussian(60, 15, 0.5, 0), proof, recheck=True)
    assert (rejected.valid, rejected.claim, rejected.community) == (False, None, None)


def test_the_recorded_reading_options_are_used_and_stated(tmp_path):
    path = tmp_path / "arcs.txt"
    path.write_text("a b 5\nb a 4\nb c 1\nc d 1\n")
    proof = verify.certify(path, ["a", "b"], symmetrize="sum").proof
    result = verify.check(path, proof)
    assert (result.valid, result.value) == (True, 9)
    assert 'symmetrize="sum"' in result.statement
    assert not verify.check(path, proof, symmetrize="max").valid


def test_the_same_matrix_under_other_labels_is_other_data(proved):
    import pandas as pd

    matrix, proof = proved
    names = [f"v{row}" for row in range(60)]
    assert "other labels" in verify.check(pd.DataFrame(matrix, names, names), proof).reason


def test_a_file_that_is_no_proof_is_rejected_and_a_missing_one_is_bad_input(proved, tmp_path):
    np.savez(tmp_path / "other.npz", numbers=np.arange(3))
    assert not verify.check(proved[0], tmp_path / "other.npz")
    with pytest.raises(ValueError, match="cannot read"):
        verify.check(proved[0], tmp_path / "missing.npz")


def test_a_proof_cannot_choose_the_reading_of_a_claim_that_is_pinned_down(tmp_path):
    path = tmp_path / "graph.txt"
    path.write_text("a b 1\na c 1\nb c -50\nc d 100\n")
    proof = verify.certify(path, ["a", "b", "c"], weight="none").proof
    assert verify.check(path, proof).options == {"weight": "none"}
    assert 'read with weight="none"' in verify.check(path, proof, expect="recovered").reason
    assert verify.check(path, proof, expect="recovered", weight="none").valid


def test_an_instance_keeps_the_data_that_it_was_given(proved):
    matrix = proved[0].copy()
    instance = verify.load(matrix)
    assert instance.digest == proved[1].data
    matrix[20, 21] = matrix[21, 20] = 1000
    assert verify.check(instance, proved[1]).valid and not verify.check(matrix, proved[1]).valid
    matrix[0, 0] = 99
    with pytest.raises(ValueError, match="zero diagonal"):
        verify.check(verify.Instance(matrix, instance.labels), proved[1])


def test_a_fraction_is_not_rounded_silently():
    with pytest.raises(ValueError, match="cannot hold exactly"):
        verify.load([[0, Fraction(1, 3)], [Fraction(1, 3), 0]])


def test_the_upper_bound_is_never_below_the_exact_value():
    matrix = [[0, 1, 2.0**-60, 0], [1, 0, 2.0**-60, 0], [2.0**-60, 2.0**-60, 0, 0], [0, 0, 0, 0]]
    result = verify.check(matrix, verify.certify(matrix, [0, 1, 2]).proof)
    assert result.value == result.upper_bound > 1


def test_a_partition_can_be_pinned_down_in_any_order():
    matrix = np.kron(np.eye(2), 1 - np.eye(3))
    proof = verify.certify(matrix, partition=[[0, 1, 2], [3, 4, 5]]).proof
    assert verify.check(matrix, proof, partition=[[5, 4, 3], [0, 1, 2]]).valid
    assert "not about the partition" in verify.check(matrix, proof, partition=[[0, 1, 3], [2, 4, 5]]).reason
    assert not verify.check(matrix, proof, community=[0, 1, 2]).valid


def test_the_best_of_equal_blocks_does_not_pass_for_the_best_partition():
    matrix = np.kron(np.eye(2), 1 - np.eye(3))
    proof = verify.certify(matrix, blocks=2).proof
    assert "blocks differs" in verify.check(matrix, proof, expect="optimal").reason
    assert verify.check(matrix, proof, expect="optimal", blocks=2) and not verify.check(matrix, proof, blocks=3)


def test_a_proof_that_needs_more_time_is_neither_accepted_nor_rejected(cli, tmp_path, monkeypatch):
    matrix = gaussian(160, 2, 0, 0)
    np.save(tmp_path / "data.npy", matrix)
    verify.solve(matrix, 40, max_steps=25).proof.save(tmp_path / "proof.npz")
    monkeypatch.setattr("verify.proof.clock.time.perf_counter", itertools.count(0, 7200).__next__)
    run = cli("check", tmp_path / "data.npy", tmp_path / "proof.npz", "--time-limit", 10**5, "--json")
    assert (run.status, run.json["valid"], run.json["stopped"]) == (3, False, "the limit was reached")
    assert "hours more" in run.json["reason"]
