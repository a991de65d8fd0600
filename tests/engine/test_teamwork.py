from strate.engine.teamwork import Teamwork


def share_alone(teamwork, cost_together):
    """Play a thousand calls in which a round takes 1 alone, and count the rounds run alone."""
    rounds = {False: 0, True: 0}
    for _ in range(1000):
        count = teamwork.next_rounds()
        rounds[teamwork.far] += count
        teamwork.record(count, count * (1 if teamwork.far else cost_together))
    return rounds[True] / sum(rounds.values())


def test_it_follows_the_faster_way():
    teamwork = Teamwork(500, in_doubt=True)
    assert share_alone(teamwork, 0.6) < 0.02
    assert share_alone(teamwork, 1.4) > 0.97
    assert share_alone(teamwork, 0.6) < 0.02


def test_long_rounds_are_always_shared():
    assert share_alone(Teamwork(5, in_doubt=True), 1.4) == 0
