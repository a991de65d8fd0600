import io
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure

import strate
from strate import plots

X, Y = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0])
AWKWARD = np.array([r"$\frac{$", "_hidden", "$5 to $9", r"a\$b"])


@pytest.fixture
def ax():
    return Figure().add_subplot()


def drawn_text(ax):
    file = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(file, format="svg")
    return {text.text for text in ElementTree.fromstring(file.getvalue()).findall(".//{*}text")}


def test_loss_curves_show_the_history(ax):
    history = strate.History(loss=[3, 2, 1], validation_loss=[3, 2.5, 2.7], best_epoch=2)
    assert plots.loss_curves(history, ax=ax) is ax
    training, validation, best = ax.lines
    assert training.get_xydata().tolist() == [[1, 3], [2, 2], [3, 1]]
    assert (list(validation.get_ydata()), best.get_xdata()[0]) == ([3, 2.5, 2.7], 2)


@pytest.mark.parametrize("loss", [[], [np.nan], [1, 1e300, np.inf], [1, 0]])
def test_any_loss_can_be_drawn(ax, loss):
    assert "epoch" in drawn_text(plots.loss_curves(strate.History(loss=loss), ax=ax))


def test_without_axes_a_figure_is_made():
    from matplotlib import pyplot

    ax = plots.residuals([1, 5], [2, 3])
    assert ax.collections[0].get_offsets().tolist() == [[2, -1], [3, 2]]
    pyplot.close(ax.figure)


def test_decision_regions_follow_the_model(ax):
    right_half = strate.Network.from_parameters([[[1.0, 0]]], [[-0.5]])
    plots.decision_regions(right_half, X, Y, ax=ax)
    left, right = (region.get_paths()[0].get_extents() for region in ax.collections[:2])
    assert (left.x1, right.x0) == pytest.approx((0.5, 0.5), abs=0.01)


def test_two_hidden_units_are_drawn_as_they_are(ax):
    network = strate.Network([2, 2, 1], activation="tanh")
    plots.hidden_space(network, X, Y, ax=ax)
    assert np.allclose(ax.collections[1].get_offsets(), np.tanh(X[1:3] @ network.weights[0].T))


def test_a_gradient_of_zero_is_still_shown(ax):
    plots.gradient_by_layer([0, 1e-3, 1], ax=ax)
    assert (ax.get_yscale(), list(ax.lines[1].get_xdata())) == ("log", [1])
    assert "exactly zero" in drawn_text(ax)


def test_weights_are_laid_out_as_images(ax):
    network = strate.Network.from_parameters([[[1.0, 2, 3, 4, 0, -4]]], [[0]])
    plots.weights_as_images(network, shape=(2, 3), ax=ax)
    assert (4 * ax.images[0].get_array()).tolist() == [[1, 2, 3], [4, 0, -4]]


def test_confusion_has_the_truth_in_rows(ax):
    plots.confusion_matrix(list("aaab"), list("abbb"), ax=ax)
    cells = {text.get_position(): text.get_text() for text in ax.texts}
    assert cells == {(0, 0): "1", (1, 0): "2", (1, 1): "1"}


def test_many_classes_are_pooled_and_no_row_is_lost(ax):
    y = np.arange(5_000)
    plots.confusion_matrix(y, np.where(y == 4_321, 0, y), ax=ax)
    assert {"4321", "4,981 others"} <= drawn_text(ax)
    assert sum(int(text.get_text()) for text in ax.texts) == 5_000


def test_the_sweep_goes_from_large_steps_to_small(ax):
    network = strate.Network([2, 4, 1], output="identity")
    rates = {"optimizer": "sgd", "learning_rate": [0.01, 1e6, 0.1]}
    plots.sweep(strate.sweep(network, X, Y, validation=(X, Y), **rates), baseline=0.25, ax=ax)
    assert [label.get_text() for label in ax.get_xticklabels()] == ["1,000,000", "0.1", "0.01"]
    assert [line.get_marker() for line in ax.lines[:3]] == ["x", "D", "o"]
    assert (ax.lines[3].get_linestyle(), ax.lines[3].get_ydata()[0]) == ("--", 0.25)


@pytest.mark.parametrize(
    "draw",
    [
        lambda ax: plots.confusion_matrix(AWKWARD, AWKWARD, ax=ax),
        lambda ax: plots.hidden_space(strate.Network([2, 5, 4]), X, AWKWARD, ax=ax),
        lambda ax: plots.loss_curves(dict.fromkeys(AWKWARD, strate.History(loss=[1])), ax=ax),
        lambda ax: plots.gradient_by_layer({name: [1, 2] for name in AWKWARD}, ax=ax),
        lambda ax: plots.decision_regions(
            strate.Model(strate.Network([2, 4]), classes=AWKWARD), X, AWKWARD, ax=ax
        ),
    ],
)
def test_labels_stay_text(ax, draw):
    assert set(AWKWARD) <= drawn_text(draw(ax))


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: plots.decision_regions(None, np.eye(3), Y[:3]), "two inputs"),
        (lambda: plots.hidden_space(strate.Network([2, 2]), X, Y), "no hidden layer"),
        (lambda: plots.weights_as_images(strate.Network([2, 2])), "pass shape"),
        (lambda: plots.residuals([1, 2], [1]), "one value for each row"),
    ],
)
def test_what_cannot_be_drawn_is_refused(draw, message):
    with pytest.raises(strate.StrateError, match=message):
        draw()
