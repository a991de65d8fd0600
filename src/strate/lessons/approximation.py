"""Universal approximation, by bumps."""

import numpy as np

import strate
from strate.lessons.figures import Figure
from strate.lessons.lesson import Lesson
from strate.lessons.protocol import Array
from strate.reports import Page

X = np.linspace(0, 1, 4001)[:, None]


def wave(x: float | Array) -> Array:
    return np.asarray(np.sin(2 * np.pi * x))


class ApproximationLesson(Lesson):
    title = "Universal approximation"
    code = """
        import numpy as np
        import strate

        def f(x):  # try a function of your own
            return np.sin(2 * np.pi * x)

        x = np.linspace(0, 1, 4001)
        for n in 10, 20, 40, 80:
            network = strate.bump_network(f, n)
            print(n, abs(network.predict(x.reshape(-1, 1)) - f(x)).max())
    """

    def __init__(self) -> None:
        self.networks = {n: strate.bump_network(wave, n) for n in (10, 20, 40, 80)}
        self.errors = {
            n: np.abs(network.predict(X) - wave(X[:, 0])).max()
            for n, network in self.networks.items()
        }

    def figures(self) -> list[Figure]:
        return [Figure(f"Largest error with {n} bumps", error) for n, error in self.errors.items()]

    def explain(self, page: Page) -> None:
        page.text("""
            One hidden layer can come as close as we like to any continuous function on a closed,
            bounded set, provided that its activation is continuous and not a polynomial. For
            sigmoids and one variable, we can build the network by hand.

            For a large k, σ(k(x − a)) is nearly a step at a. So σ(k(x − a)) − σ(k(x − b)) is
            nearly 1 between a and b, and nearly 0 elsewhere: a bump, made of two units. Cut the
            interval into n cells, and stand a bump on each, as high as the function at the
            cell's middle. That sum is a network with 2n hidden units.

            A continuous function on a closed interval is uniformly continuous: once the cells are
            narrow enough, it moves by less than any chosen ε within each. The staircase is then
            within ε of it. We take sin 2πx on [0, 1] with k = 20n, and move the two outer edges
            away so that the ends do not sag.""")
        ax = page.plot("Two sigmoid units make a bump.")
        rise, fall = strate.hidden_representation(self.networks[10], X)[:, 8:10].T
        ax.fill_between(X[:, 0], rise - fall, color="gainsboro", label="their difference")
        ax.plot(X, rise, label="σ(k(x − 0.4))")
        ax.plot(X, fall, "--", label="σ(k(x − 0.5))")
        ax.set(xlabel="x", xlim=(0.15, 0.65))
        ax.legend(frameon=False, loc="upper left")
        for n in (10, 40):
            ax = page.plot(f"With {n} bumps, the largest error is {self.errors[n]:.3f}.")
            ax.plot(X, self.networks[n].predict(X), label="network")
            ax.plot(X, wave(X), "--", color="black", linewidth=1, label="sin 2πx")
            ax.set(xlabel="x")
            ax.legend(frameon=False)
        ax = page.plot(
            "Twice the bumps, half the error: the steepest slope, 2π, times half a cell."
        )
        ax.plot(list(self.errors), list(self.errors.values()), "o", label="measured", zorder=3)
        counts = np.arange(9, 86)
        ax.plot(counts, np.pi / counts, "--", color="grey", label="π/n")
        ax.set(xlabel="bumps, n", ylabel="largest error", xticks=list(self.errors), ylim=(0, None))
        ax.legend(frameon=False)

        page.heading("What the theorem does not say")
        page.text("""
            It says nothing of size. With d inputs, a grid of cells of a given step has (1/step)^d
            of them: ten cells a side in twenty dimensions is a hundred billion billion.

            It does not say that training finds the network. Two hidden units can compute XOR, and
            yet descent from seed 9 never gets there, as the lesson on plateaus shows.

            And it says nothing of new examples. A family that can fit any function can fit the
            noise in its data too, which is the subject of the lesson on regularisation.""")
