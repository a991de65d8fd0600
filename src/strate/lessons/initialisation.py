"""Starting weights: breaking symmetry, and keeping the signal's size."""

import numpy as np

import strate
from strate.lessons.figures import Figure, exactly
from strate.lessons.lesson import Lesson
from strate.lessons.protocol import POINTS, XOR, descend, norm, xor_start
from strate.reports import Page, Table

DEPTH, WIDTH = 10, 256
#: A name for each start of a ReLU network, its initialiser, and a multiple of it.
STARTS = (("twice He", "he_normal", 2), ("He", "he_normal", 1), ("Xavier", "xavier_normal", 1))


def constant_start(value: float) -> strate.Network:
    network = xor_start(0)
    for weights in network.weights:
        weights[:] = value
    return network


class InitialisationLesson(Lesson):
    title = "Initialisation"
    code = """
        import numpy as np
        import strate

        blank = strate.Network([2, 2, 1], activation="sigmoid", init="zeros")
        print(blank.gradients([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]).parameters)

        X = np.random.default_rng(1).normal(size=(200, 256))
        for init in "he_normal", "xavier_normal":
            network = strate.Network([256] * 11 + [1], activation="relu", init=init)
            print(init, strate.gradient_flow(network, X, X[:, 0] > 0).signal[:-1])
    """

    def __init__(self) -> None:
        self.blank_gradient = norm(constant_start(0).gradients(POINTS, XOR).parameters)
        self.starts = {"all 0": constant_start(0), "all 0.5": constant_start(0.5)}
        self.starts["random"] = xor_start(0)
        self.losses = {name: descend(network, 5_000) for name, network in self.starts.items()}
        X = np.random.default_rng(1).normal(size=(200, WIDTH))
        self.signals, self.variances = {}, {}
        for name, init, multiple in STARTS:
            network = strate.Network([WIDTH] * (DEPTH + 1) + [1], activation="relu", init=init)
            for weights in network.weights:
                weights *= multiple
            self.variances[name] = float(np.var(network.weights[:-1]))
            self.signals[name] = strate.gradient_flow(network, X, X[:, 0] > 0).signal[:-1]

    def figures(self) -> list[Figure]:
        twins = self.starts["all 0.5"]
        return [
            Figure("All-zero start: norm of the gradient", self.blank_gradient, exactly(0)),
            Figure("Equal start: gap between the trained units", np.ptp(twins.weights[0], 0).max()),
            Figure("Equal start: loss at 5,000 updates", twins.loss(POINTS, XOR)),
            *(
                Figure(f"ReLU, {name}: factor per layer", self._factor(name))
                for name in self.signals
            ),
        ]

    def explain(self, page: Page) -> None:
        page.text("""
            Start the XOR network with every parameter at zero, and it never moves. The output
            weights are zero, so no gradient reaches the hidden layer. Every prediction is ½, so
            the four errors are +½, −½, −½ and +½, and they cancel for the output too. The gradient
            is exactly zero.

            Any other start with two equal units is little better. They compute the same thing,
            receive the same gradient, and so are still equal after the update. They stay twins
            for ever, and the network has in effect one hidden unit. Random weights are there to
            break that tie.""")
        ax = page.plot("Only the random start learns XOR.")
        for name, losses in self.losses.items():
            ax.plot(losses, label=name)
        ax.set(xlabel="updates", ylabel="loss")
        ax.legend(
            title="starting weights", frameon=False, loc="lower right", bbox_to_anchor=(1, 0.1)
        )
        ax = page.plot(f"Through {DEPTH} ReLU layers, only He's scale keeps the signal's size.")
        for (name, signal), marker in zip(self.signals.items(), "os^", strict=True):
            ax.semilogy(range(1, DEPTH + 1), signal, marker=marker, label=name)
        ax.set(xlabel="layer", ylabel="root mean square of the activations")
        ax.legend(title="starting weights", frameon=False)

        page.heading("How large")
        page.text("""
            A unit's sum adds up n_in independent terms, each a weight of mean zero times an input.
            Their variances add, so a layer multiplies the signal's variance by n_in·Var(w). Going
            back, each input collects n_out terms, and the gradient's variance is multiplied by
            n_out·Var(w). Depth raises those factors to a power, so they must be near 1.

            Xavier's rule splits the difference between the two. ReLU zeroes half of what it gets,
            which halves the mean square, and He's rule makes up for that. To draw uniformly
            within ±a, recall that the variance is then a²/3.

            Xavier: Var(w) = 2/(n_in + n_out), or a = √(6/(n_in + n_out)).

            He: Var(w) = 2/n_in, or a = √(6/n_in).""")
        rows = [
            [name, f"{variance:.5f}", f"{WIDTH * variance / 2:.2f}", f"{self._factor(name):.2f}"]
            for name, variance in self.variances.items()
        ]
        header = ["Start", "Var(w)", "Predicted: n_in·Var(w)/2", "Measured"]
        caption = f"The mean square's factor in a layer of {WIDTH} ReLU units."
        page.table(Table(header, rows, caption))

    def _factor(self, name: str) -> float:
        signal = self.signals[name]
        return float((signal[-1] / signal[0]) ** (2 / (DEPTH - 1)))
