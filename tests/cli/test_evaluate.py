import numpy as np
import pytest
from sklearn import metrics

import strate


@pytest.mark.parametrize("data", ["images", "blobs.npz", "prices.npz"])
def test_the_figures_of_training_come_back(run, data):
    trained = run(f"train {data} --epochs 2 --seed 5 --out m --json").json
    scored = run(f"evaluate m {data} --json").json
    assert scored == {name: trained[name] for name in ("metrics", "scored_on", "findings")}
    assert scored["scored_on"]["held_out"] is True


def test_training_rows_are_recognised_under_another_name_and_type(run):
    run("train blobs.npz --test blobs.npz --epochs 1 --out m")
    data = np.load("blobs.npz")
    np.savez("copy.npz", x_test=data["X"].astype(np.float32), y_test=data["y"])
    assert "300 training rows" in run("evaluate m copy.npz").out
    run("train images --epochs 1 --out m")
    assert "90 training rows" in run("evaluate m images --part train").out


def test_figures_agree_with_scikit_learn(run):
    data = np.load("blobs.npz")
    X, labels, prices = data["X"] + [0.1, 0, 0], data["y"], np.load("prices.npz")["y"]

    def scored(source, y):
        run(f"train {source} --epochs 2 --out m")
        np.savez("new.npz", X=X, y=y)
        return run("evaluate m new.npz --json").json["metrics"], strate.load("m")

    figures, model = scored("blobs.npz", labels)
    assert figures["accuracy"] == metrics.accuracy_score(labels, model.predict(X))
    assert figures["log_loss"] == pytest.approx(metrics.log_loss(labels, model.predict_proba(X)))
    figures, model = scored("prices.npz", prices)
    assert figures["r2"] == pytest.approx(metrics.r2_score(prices, model.predict(X)))
    assert figures["mae"] == pytest.approx(metrics.mean_absolute_error(prices, model.predict(X)))
    assert scored("prices.npz", np.full(300, 0.1))[0]["r2"] is None


def test_a_bare_network_gets_pixels_and_claims_no_hold_out(run):
    rows = np.kron(np.eye(3), np.ones(4)).astype(np.float32)
    strate.save(strate.Network.from_parameters([rows], [0 * rows[:, 0]]), "m")
    result = run("evaluate m images --json").json
    assert (result["metrics"]["accuracy"], result["scored_on"]["held_out"]) == (1, None)
    assert 0.05 < result["metrics"]["log_loss"] < 0.2  # unscaled, it would be 0
