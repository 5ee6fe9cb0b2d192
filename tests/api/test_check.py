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
    assert "--symmetrize sum" in result.statement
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
