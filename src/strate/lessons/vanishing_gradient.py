"""The gradient through ten layers, and training through thirty."""

import math
import random

import numpy as np

import strate
from strate import plots
from strate.lessons.figures import Figure, Published, near, number_text, printed
from strate.lessons.lesson import Lesson
from strate.lessons.protocol import accuracy, digits, uniform
from strate.reports import Page, Table

DEPTH, WIDTH = 10, 20
PUBLISHED = {
    ("sigmoid", 0): printed("1.6e-6"),
    ("sigmoid", 1): printed("2.2e-6"),
    ("sigmoid", 2): printed("1.2e-6"),
    ("tanh", 0): near(1 / 3, 0.05, "about a third"),
    ("relu", 0): Published(1, "same order", 10**-0.5, 10**0.5),
}
#: A name for each deep network, its activation, and whether it has both cures.
DEEP = (
    ("sigmoid", "sigmoid", False),
    ("ReLU", "relu", False),
    ("sigmoid, normalised and residual", "sigmoid", True),
    ("ReLU, normalised and residual", "relu", True),
)


def course_flow(activation: str, seed: int) -> "strate.GradientFlow":
    source = random.Random(seed)
    bound = math.sqrt(6 / (WIDTH if activation == "relu" else 2 * WIDTH))
    weights = [uniform(source, bound, WIDTH, WIDTH) for _ in range(DEPTH)]
    x = uniform(source, 1, 1, WIDTH)
    # The course sends back (1, ..., 1)/√20. So does an output with those weights and a δ of 1.
    weights.append(np.full((1, WIDTH), 1 / math.sqrt(WIDTH)))
    biases = [np.zeros(len(matrix)) for matrix in weights]
    network = strate.Network.from_parameters(
        weights, biases, activation=activation, output="identity"
    )
    return strate.gradient_flow(network, x, network.predict(x) - 0.5)


class VanishingGradientLesson(Lesson):
    title = "The vanishing gradient"
    code = """
        from sklearn.datasets import load_digits
        import strate

        X, y = load_digits(return_X_y=True)
        X = X / 16
        for cured in False, True:
            network = strate.Network(
                [64] + [32] * 30 + [10], activation="sigmoid", layer_norm=cured, residual=cured
            )
            print("first layer's δ over the last's:", strate.gradient_flow(network, X, y).ratio)
            print(strate.train(network, X, y, epochs=30))
    """

    def __init__(self) -> None:
        self.flows = {
            activation: [course_flow(activation, seed) for seed in range(3)]
            for activation in ("sigmoid", "tanh", "relu")
        }
        data = digits()
        self.histories, self.accuracies = {}, {}
        for name, activation, cured in DEEP:
            network = strate.Network(
                [64, *[32] * 30, 10], activation=activation, layer_norm=cured, residual=cured
            )
            self.histories[name] = strate.train(network, data.X, data.y, epochs=30)
            self.accuracies[name] = accuracy(network, data.X_test, data.y_test)

    def figures(self) -> list[Figure]:
        return [
            *(
                Figure(f"|δ1|/|δ10|, {name}, seed {seed}", flow.ratio, PUBLISHED.get((name, seed)))
                for name, flows in self.flows.items()
                for seed, flow in enumerate(flows)
            ),
            *(Figure(f"30 layers, {name}: accuracy", x) for name, x in self.accuracies.items()),
        ]

    def explain(self, page: Page) -> None:
        sigmoid, tanh, relu = (flows[0].ratio for flows in self.flows.values())
        page.text(f"""
            To reach the first layer, the gradient crosses all the others. Each multiplies it by
            its weights, then by the activation's slope. Xavier's weights keep its size, more or
            less, but a sigmoid's slope is ¼ at best. Nine crossings leave about
            (¼)⁹ = {number_text(0.25**9, ".1e")} of it, or less.

            Take {DEPTH} layers of {WIDTH} units, as the course does. With sigmoids, the first
            layer's δ is {number_text(sigmoid, ".1e")} times the last's: a step that suits one end
            of the network does nothing at the other. With tanh, whose slope reaches 1, the ratio
            is {tanh:.2f}. With ReLU and He's weights, it is {relu:.2f}.""")
        ax = page.plot("Read from right to left, as the gradient travels. Seed 0.", wide=True)
        deltas = {name: flows[0].delta[:DEPTH] for name, flows in self.flows.items()}
        plots.gradient_by_layer(deltas, ax=ax)

        page.heading("The cures")
        page.text("""
            ReLU and leaky ReLU have slope 1 where they are on. The right starting scale keeps the
            weights' factor near 1. Normalising each layer's sums keeps them where the slope is
            useful, as training moves the weights. A residual connection adds a layer's input to its
            output, so the gradient has a way back that multiplies it by exactly 1. The opposite
            fault, a gradient that explodes, is met by clipping its norm.

            Here are networks with 30 hidden layers of 32 units, after 30 epochs of Adam on
            scikit-learn's 8×8 digits. Guessing would score 0.1.""")
        rows = [[name, f"{score:.3f}"] for name, score in self.accuracies.items()]
        page.table(Table(["Network", "Test accuracy"], rows))
        ax = page.plot(
            "Thirty plain sigmoid layers never leave ln 10, the loss of a guess.", wide=True
        )
        for (name, history), dashes in zip(
            self.histories.items(), ("--", "--", "-", "-"), strict=True
        ):
            ax.plot(range(1, history.epochs + 1), history.loss, dashes, label=name)
        ax.set(xlabel="epoch", ylabel="training loss", ylim=(0, 3))
        ax.legend(frameon=False, loc="center right", bbox_to_anchor=(1, 0.55))
