"""The driver, with a search that only replays what real ones found."""

import signal
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import verify
from tests.api.test_solve import HARD
from verify.budget import Budget, Stop
from verify.errors import InputError
from verify.problems import checkpoint, earlier
from verify.problems.optimise import Bound, optimise
from verify.proof.checker import value_of
from verify.proof.evidence import Evidence
from verify.proof.format import Proof, Step
from verify.proof.subjects.community import Community
from verify.report import describe, terminal
from verify.results.common import Saved
from verify.workers import Workers

K = 30
FIRST = np.arange(K)


@cache
def after(steps, k=K):
    return verify.solve(HARD, k, max_steps=steps)


def weak():
    return after(0)


def strong():
    return after(1)


def optimal():
    return after(10**6)


def bound_of(result):
    return Bound(result.proof.steps, "a replay", result.conclusion.facts.upper_bound)


class Replay:
    """Goes through ``results``, and calls ``watch`` after the checkpoint of each."""

    is_settled = False
    obstacle = None

    def __init__(self, *results, watch=int):
        self.results, self.watch, self.quickest = results, watch, bound_of(weak())
        self.answer, self.bound, self.earlier = FIRST, self.quickest, None

    def best(self):
        return self.bound

    def resume(self, earlier):
        self.earlier = earlier

    def run(self, workers, checkpoint):
        for result in self.results:
            self.answer, self.bound = result.members, bound_of(result)
            checkpoint()
            self.watch()


def run(search, budget=None, data=HARD, **options):
    evidence = Evidence(Community.of(verify.load(data), FIRST))
    return optimise(evidence, search, budget or Budget(), Workers(1), **options)


def held(path):
    return verify.check(HARD, path).upper_bound


def ctrl_c():
    signal.raise_signal(signal.SIGINT)


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "INTERVAL_SECONDS", 0)
    assert weak().upper_bound > strong().upper_bound > optimal().upper_bound
    return tmp_path / "proof.npz"


def test_the_file_follows_the_search_and_never_gets_worse(path):
    seen = []
    search = Replay(weak(), strong(), weak(), optimal(), watch=lambda: seen.append(held(path)))
    assert run(search, checkpoint=path).saved == Saved.WRITTEN
    assert seen == [each.upper_bound for each in (weak(), strong(), strong(), optimal())]
    assert Proof.load(path).claim == "optimal" and list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("better", [strong, optimal])
def test_a_better_proof_in_the_file_stays(path, better):
    better().proof.save(path)
    content = path.read_bytes()
    assert run(Replay(weak()), checkpoint=path).saved == Saved.KEPT_EARLIER
    assert path.read_bytes() == content


def test_a_proof_too_long_to_check_stays_unless_the_new_one_is_optimal(path, monkeypatch):
    monkeypatch.setattr(earlier, "_LEAST_SECONDS", 0)
    weak().proof.save(path)
    assert run(Replay(strong()), Budget(0), checkpoint=path).saved == Saved.KEPT_EARLIER
    assert run(Replay(optimal()), Budget(0), checkpoint=path).saved == Saved.WRITTEN
    with pytest.raises(InputError, match="cannot resume: the time limit"):
        run(Replay(), Budget(0), resume=path)


@pytest.mark.parametrize(
    "proof", [lambda: replace(weak().proof, claim="optimal"), lambda: after(1, 3).proof], ids=["false", "another K"]
)
def test_a_proof_that_is_of_no_use_is_replaced(path, proof):
    proof().save(path)
    run(Replay(strong()), checkpoint=path)
    assert held(path) == strong().upper_bound


def test_a_file_that_is_no_proof_is_refused_before_the_search(path):
    path.write_text("my notes")
    for target, reason in ((path, "would be lost"), (path.parent / "a/b.npz", "no folder"), (7, "path of a file")):
        with pytest.raises(InputError, match=reason):
            run(Replay(weak(), watch=pytest.fail), checkpoint=target)
    assert path.read_text() == "my notes"


def test_a_failure_to_write_does_not_cost_the_answer(path):
    folder, lines = path.parent / "gone", []
    folder.mkdir()
    search = Replay(weak(), optimal(), watch=lambda: folder.exists() and folder.rename(path.parent / "moved"))
    outcome = run(search, Budget(progress=lines.append), checkpoint=folder / "proof.npz")
    assert (outcome.conclusion.status, outcome.saved) == ("optimal", None)
    assert sum(line.startswith("no checkpoint: cannot write") for line in lines) == 2


def test_a_resumed_search_is_handed_a_copy_and_ends_no_worse(path):
    strong().proof.save(path)
    search = Replay(watch=pytest.fail)

    def vandalise(*_):
        search.earlier.subject.members[:] = FIRST
        search.earlier.steps[0].arrays["tree"][:] = 0

    search.run = vandalise
    outcome = run(search, resume=path, checkpoint=path)
    assert outcome.conclusion.subject.members.tolist() == strong().members.tolist()
    assert held(path) == verify.check(HARD, outcome.conclusion.proof).upper_bound == strong().upper_bound


def test_a_better_answer_gets_the_earlier_bound():
    poor = replace(strong().proof, subject=Step("the proof", community=FIRST))
    conclusion = run(Replay(weak()), resume=poor).conclusion
    assert (conclusion.subject.value, conclusion.facts.upper_bound) == (weak().value, strong().upper_bound)


def test_the_users_better_answer_is_kept_when_there_is_no_time_to_resume():
    poor = replace(strong().proof, subject=Step("the proof", community=FIRST))
    result = verify.solve(HARD, community=optimal().community, resume=poor, time_limit=0)
    assert (result.value, result.given.behind, result.upper_bound) == (optimal().value, 0, strong().upper_bound)
    graph = HARD[:12, :12]
    best = verify.solve_partition(graph, jobs=1)
    singletons = verify.solve_partition(graph, max_steps=0).proof
    result = verify.solve_partition(graph, best.partition, resume=singletons, time_limit=0)
    assert (result.value, result.given.behind) == (best.value, 0)


def test_a_set_is_called_not_the_best_only_if_it_is_behind():
    result = verify.solve(HARD, community=FIRST, max_steps=0)
    assert "It is not a best set" in terminal.render(describe(result, brief=True))
    ahead = replace(result, given=replace(result.given, behind=-1.0))
    assert "It is not a best set" not in terminal.render(describe(ahead, brief=True))


def test_only_the_first_of_several_sets_is_compared_with_the_users():
    second = verify.solve(HARD[:20, :20], 6, top=2, jobs=1).results[1]
    result = verify.solve(HARD[:20, :20], community=second.community, top=2, jobs=1)
    assert terminal.render(describe(result, brief=True)).count("Your set") == 1


def test_an_optimal_proof_is_only_checked_unless_more_is_wanted():
    outcome = run(Replay(weak(), watch=pytest.fail), resume=optimal().proof)
    assert (outcome.conclusion.status, outcome.stopped) == ("optimal", None)
    calls = []
    run(Replay(optimal(), watch=lambda: calls.append(1)), resume=optimal().proof, beyond_optimum=True)
    assert calls


@pytest.mark.parametrize(
    ("proof", "reason"),
    [
        (lambda: after(1, 3).proof, "its k differs"),
        (lambda: verify.solve(2 * HARD, K, max_steps=0).proof, "other data"),
        (lambda: replace(weak().proof, claim="optimal"), "do not establish"),
        (lambda: verify.certify(HARD, FIRST).proof, "gives no bound"),
        (lambda: verify.certify(HARD, partition=[range(50), range(50, 100)]).proof, "about a partition"),
        (lambda: 7, "takes a Proof"),
    ],
)
def test_a_proof_that_cannot_be_resumed_is_refused_with_the_reason(proof, reason):
    with pytest.raises(InputError, match=reason):
        run(Replay(), resume=proof())


def test_of_a_proof_about_rounded_decimals_only_the_answer_is_used():
    data = verify.load(HARD / 10)
    members = optimal().members
    floats = Community.read(data, data, Step("", community=members), {}, value_of)
    rounded = replace(floats.proof("bounded", weak().proof.steps), decimals=None)
    search = Replay()
    run(search, data=data, resume=rounded)
    assert search.earlier.steps == () and search.earlier.subject.value == optimal().value


def test_a_rejected_bound_gives_way_to_the_quickest():
    search = Replay()
    search.bound = Bound((Step("bound.tree"),), "nonsense", 0)
    outcome = run(search)
    assert (outcome.stopped, outcome.conclusion.facts.upper_bound) == (Stop.REJECTED, weak().upper_bound)


def test_ctrl_c_has_the_best_bound_checked():
    outcome = run(Replay(strong(), optimal(), watch=ctrl_c))
    assert (outcome.stopped, outcome.conclusion.facts.upper_bound) == (Stop.INTERRUPTED, strong().upper_bound)


def test_a_second_ctrl_c_skips_the_check_and_keeps_the_checkpoint(path):
    budget = Budget(progress=lambda line: line == "checking the proof" and ctrl_c())
    outcome = run(Replay(strong(), watch=ctrl_c), budget, checkpoint=path)
    assert (outcome.stopped, outcome.conclusion.facts.upper_bound) == (Stop.INTERRUPTED, weak().upper_bound)
    assert (outcome.saved, held(path)) == (Saved.KEPT_EARLIER, strong().upper_bound)
