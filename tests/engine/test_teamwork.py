import numpy as np
import pytest

import strate
from strate.engine.pace import Pace
from strate.engine.plan import Plan
from strate.engine.program import Program
from strate.engine.teamwork import Teamwork


def share_far(teamwork, cost_near):
    """Play a thousand calls in which a round takes 1 in the far way, and give that way's share."""
    rounds = {False: 0, True: 0}
    for _ in range(1000):
        count = teamwork.next_rounds()
        rounds[teamwork.far] += count
        teamwork.record(count, count * (1 if teamwork.far else cost_near))
    return rounds[True] / sum(rounds.values())


def test_it_follows_the_faster_way():
    teamwork = Teamwork(500, in_doubt=True)
    assert share_far(teamwork, 0.6) < 0.02
    assert share_far(teamwork, 1.4) > 0.97
    assert share_far(teamwork, 0.6) < 0.02


def teamwork_of_one_team(rounds_per_call):
    pace = Pace(chunk=64, n_parts=2, rounds_per_call=rounds_per_call)
    plan = Plan(np.dtype("float32"), pace)
    plan.barrier()
    return Program([plan], pace).teamwork


def test_long_rounds_are_always_shared():
    assert share_far(teamwork_of_one_team(5), 1.4) == 0
    assert share_far(teamwork_of_one_team(500), 1.4) > 0.97


def test_a_trial_that_is_cut_short_is_not_kept():
    teamwork = Teamwork(500, in_doubt=True)
    while not teamwork.far:
        teamwork.record(teamwork.next_rounds(), 1.0)
    teamwork.start_again()
    assert not teamwork.far


@pytest.mark.parametrize("sizes", [[32, 64, 64, 4], [300, 100, 4]], ids=["replicas", "one team"])
def test_both_ways_give_the_same_bits(sizes, monkeypatch):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(1000, sizes[0])).astype("float32"), rng.integers(4, size=1000)
    monkeypatch.setattr("strate.training.loop.thread_count", lambda wanted: 2)
    monkeypatch.setattr(Teamwork, "record", lambda *_: None)

    def trained(far):
        def next_rounds(teamwork):
            teamwork.far = far
            return 5

        monkeypatch.setattr(Teamwork, "next_rounds", next_rounds)
        network = strate.Network(sizes)
        strate.train(network, X, y, optimizer="adam", batch_size=64, epochs=2)
        return network.store.values

    np.testing.assert_array_equal(trained(far=True), trained(far=False))
