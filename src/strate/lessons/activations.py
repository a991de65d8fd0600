"""Activation functions and their slopes: saturation, and dead units."""

import numpy as np

import strate
from strate.lessons.figures import Figure, exactly, near, number_text
from strate.lessons.lesson import Lesson
from strate.lessons.protocol import Array, accuracy, digits
from strate.reports import Page, Table

Z = np.arange(-600, 601) / 100
FAMILIES = (("sigmoid", "tanh"), ("relu", "leaky_relu", "silu"))
WIDTH = 32


def value_and_slope(activation: str, z: Array) -> tuple[Array, Array]:
    """Read off a network of one hidden unit, whose two weights are 1."""
    unit = strate.Network.from_parameters(
        [[[1]], [[1]]], [[0], [0]], activation=activation, output="identity"
    )
    seen = unit.gradients(z[:, None], unit.forward(z[:, None]).a[-1] - 1)
    return seen.a[0][:, 0], (seen.deltas[0] / seen.deltas[1])[:, 0]


class ActivationsLesson(Lesson):
    title = "Activation functions"
    code = """
        import numpy as np
        import strate

        z = np.linspace(-6, 6, 121).reshape(-1, 1)

        def through(activation, z):
            unit = strate.Network.from_parameters([[[1]], [[1]]], [[0], [0]], activation=activation)
            return strate.hidden_representation(unit, z)

        sigma = through("sigmoid", z)
        print((sigma * (1 - sigma)).max())
        print(abs(through("tanh", z) - (2 * through("sigmoid", 2 * z) - 1)).max())
    """

    def __init__(self) -> None:
        self.curves = {name: value_and_slope(name, Z) for names in FAMILIES for name in names}
        data = digits()
        #: For each step: the units that no training image switches on, and the test accuracy.
        self.deaths: dict[float, tuple[int, float]] = {}
        for rate in (0.01, 0.1, 1.0):
            network = strate.Network([64, WIDTH, 10])
            strate.train(network, data.X, data.y, learning_rate=rate, epochs=10)
            dead = int((strate.hidden_representation(network, data.X).max(axis=0) == 0).sum())
            self.deaths[rate] = dead, accuracy(network, data.X_test, data.y_test)

    def figures(self) -> list[Figure]:
        from_sigmoid = 2 * value_and_slope("sigmoid", 2 * Z)[0] - 1
        gap = np.abs(self.curves["tanh"][0] - from_sigmoid).max()
        return [
            Figure("Largest gap between tanh z and 2σ(2z) − 1", gap, near(0, 1e-15, "0")),
            Figure("Largest slope of σ", self.curves["sigmoid"][1].max(), exactly(0.25)),
            Figure("Largest slope of tanh", self.curves["tanh"][1].max()),
            Figure(f"Slope of σ at z = {Z[-1]:g}", self.curves["sigmoid"][1][-1]),
            Figure(f"Slope of tanh at z = {Z[-1]:g}", self.curves["tanh"][1][-1]),
            *(
                Figure(f"Dead ReLU units in {WIDTH}, with Adam at {rate:g}", dead)
                for rate, (dead, _) in self.deaths.items()
            ),
        ]

    def explain(self, page: Page) -> None:
        page.text("""
            A unit sums its inputs into z and passes on g(z). The perceptron's step is flat on both
            sides, so it says nothing about which way to move a weight. Gradient descent needs a
            slope: on its way back, the gradient is multiplied by g′(z) at every unit.""")
        page.heading("Sigmoid and tanh saturate")
        page.text(f"""
            The sigmoid σ(z) = 1/(1 + exp(−z)) is a smooth step. Its slope is σ(1 − σ), a product
            of two numbers that add up to 1, so it is at most ¼. And tanh is the same curve,
            centred on zero: tanh z = (1 − exp(−2z))/(1 + exp(−2z)) = 2σ(2z) − 1.

            Far from zero, both are flat. At z = {Z[-1]:g} the sigmoid's slope is
            {self.curves["sigmoid"][1][-1]:.4f}: such a unit is saturated, and hardly learns even
            when it is wrong. Large inputs and large starting weights both lead there.""")
        self._draw(
            page, FAMILIES[0], "Both level off.", "Their slopes fade quickly away from z = 0."
        )
        page.heading("ReLU can die")
        page.text("""
            ReLU, max(0, z), has slope 1 wherever it is on, so it passes the gradient whole. Where
            it is off, it passes nothing. A unit that is off for every example is dead: it gets no
            gradient with which to come back. Leaky ReLU and SiLU keep a little slope below
            zero.""")
        self._draw(
            page, FAMILIES[1], "Leaky ReLU falls a hundredth as fast as it rises.", "Their slopes."
        )
        page.text("Too large a step kills units, as here on scikit-learn's 8×8 digits.")
        rows = [
            [number_text(rate), f"{dead} of {WIDTH}", f"{score:.3f}"]
            for rate, (dead, score) in self.deaths.items()
        ]
        page.table(Table(["Adam's step", "Dead units after ten epochs", "Test accuracy"], rows))

    def _draw(self, page: Page, names: tuple[str, ...], *captions: str) -> None:
        for which, label in enumerate(("g(z)", "g′(z)")):
            ax = page.plot(captions[which])
            for name, dashes in zip(names, ("-", "--", "-."), strict=False):
                ax.plot(Z, self.curves[name][which], dashes, label=name.replace("_", " "))
            ax.axhline(0, color="grey", linewidth=0.5, zorder=0)
            ax.set(xlabel="z", ylabel=label)
            ax.legend(frameon=False)
