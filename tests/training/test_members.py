"""Sweeps and ensembles skip the members that a checkpoint has."""

import numpy as np
import pytest

import strate
from strate.ensembles import tasks
from strate.training.workers import Workers
from tests.tables import orders

X = np.random.default_rng(0).normal(size=(200, 4))
Y = X[:, 0] * X[:, 1]
FRAME, PRICES = orders(150)
GRID = {"optimizer": "sgd", "learning_rate": [100, 0.05, 0.01], "hidden": [4, (8, 8)], "epochs": 3}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "checkpoint"


def sweep(y=Y, **options):
    start = strate.Network([4, 1], output="identity")
    result = strate.sweep(start, X, y, validation=(X, Y), baseline=True, n_jobs=1, **options)
    trials = [*result, result.baseline] if result.baseline else result.trials
    # As text, since the figures of a run that diverged are NaN.
    return repr([(x.network.store.values.tobytes(), x.history.loss, x.loss) for x in trials])


def press_ctrl_c_after(count):
    calls = iter(range(count - 1))

    def press(_):
        if next(calls, None) is None:
            raise KeyboardInterrupt

    return press


def test_a_sweep_trains_only_the_runs_that_are_left(path):
    with pytest.warns(strate.InterruptedWarning, match="after 4 of 6"):
        sweep(**GRID, checkpoint=path, on_trial=press_ctrl_c_after(4))
    rates = []
    resumed = sweep(
        **GRID, checkpoint=path, callback=lambda h: rates.append(h.settings.learning_rate)
    )
    assert resumed == sweep(**GRID)
    assert rates == [0.01] * 6 + [0.05] * 3  # two runs, then the baseline
    assert sweep(**GRID, checkpoint=path, callback=pytest.fail) == resumed
    reordered = dict(reversed(GRID.items()))
    assert sweep(**reordered, checkpoint=path, callback=pytest.fail) == sweep(**reordered)


def test_a_sweep_without_a_seed_resumes(path):
    first = sweep(**GRID, seed=None, checkpoint=path)
    assert sweep(**GRID, seed=None, checkpoint=path, callback=pytest.fail) == first
    with pytest.raises(strate.SettingError, match="seed of None"):
        sweep(seed=[None, None], checkpoint=path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"learning_rate": [0.1, 0.01]}, r"learning_rate was \[100, 0.05, 0.01\] and is now"),
        ({"epochs": 4}, "epochs was 3 and is now 4"),
        ({"init": "zeros"}, "starting weights"),
        ({"y": -Y}, "y was"),
    ],
)
def test_another_sweep_s_checkpoint_is_refused(path, change, message):
    sweep(**GRID, checkpoint=path)
    with pytest.raises(strate.DataError, match=message):
        sweep(**GRID | change, checkpoint=path)


def ensemble(frame=FRAME, y=PRICES, checkpoint=None, progress=None, **options):
    model = strate.TableRegressor(**{"hidden": 8, "epochs": 9, "random_state": 0} | options)
    return model.fit(frame, y, checkpoint=checkpoint, progress=progress).predict(FRAME).tolist()


@pytest.fixture
def trained(monkeypatch):
    """Grows by one with each network."""
    calls, train = [], tasks._train
    monkeypatch.setattr(tasks, "_train", lambda *args: calls.append(args) or train(*args))
    return calls


@pytest.mark.parametrize("done", [7, 22])  # among the trials, and among the final networks
def test_an_ensemble_trains_only_the_networks_that_are_left(path, trained, done):
    whole, total = ensemble(), len(trained)
    with pytest.warns(strate.InterruptedWarning):
        assert ensemble(checkpoint=path, progress=press_ctrl_c_after(done), n_jobs=1) != whole
    trained.clear()
    assert ensemble(checkpoint=path, n_jobs=2) == whole
    assert len(trained) == total - done


def test_an_ensemble_without_a_seed_resumes(path, trained):
    first = ensemble(checkpoint=path, random_state=None)
    trained.clear()
    assert (ensemble(checkpoint=path, random_state=None), trained) == (first, [])


def test_another_ensemble_s_checkpoint_is_refused(path):
    ensemble(checkpoint=path)
    for change, message in (
        ({"dropout": 0.2}, "dropout was not given and is now 0.2"),
        ({"random_state": 1}, "seed was"),
        ({"drop": ["colour"]}, "categories was"),
        ({"y": PRICES**2}, "target was"),
    ):
        with pytest.raises(strate.DataError, match=message):
            ensemble(checkpoint=path, **change)


def test_after_ctrl_c_a_trial_that_overtook_another_is_not_taken_for_it(monkeypatch):
    def interrupted(places):
        def run(self, work):
            yield from ((place, work[place](self._data)) for place in places)
            raise KeyboardInterrupt

        monkeypatch.setattr(Workers, "run", run)
        with pytest.warns(strate.InterruptedWarning):
            return ensemble()

    assert interrupted([9, 1, 0, 6]) == interrupted([0, 1])
