"""XOR: out of reach of one line, built by hand, then learnt."""

import math
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

import strate
from strate import plots
from strate.lessons.figures import Figure, exactly, near, number_text, printed
from strate.lessons.lesson import Lesson
from strate.lessons.protocol import (
    POINT_NAMES,
    POINTS,
    XOR,
    XOR_CODE,
    descend,
    outputs,
    xor_start,
)
from strate.reports import Page, Table

# The course does not state the constants of its two-line experiment. These are ours.
STEEPNESS, PENALTY = 10, 1e-3


def n_right(network: strate.Network) -> int:
    return int((network.predict(POINTS) == XOR).sum())


def on_lines(normals: ArrayLike, offsets: ArrayLike) -> strate.Network:
    """A sigmoid unit on each line normal·x = offset, under a fitted logistic regression."""
    scale = STEEPNESS / np.linalg.norm(normals, axis=1)
    network = strate.Network([2, 2, 1], activation="sigmoid", init="zeros", dtype="float64")
    network.weights[0], network.biases[0] = normals * scale[:, None], -scale * offsets
    top = strate.Network([2, 1], init="zeros", dtype="float64")
    hidden = strate.hidden_representation(network, POINTS)
    descent = {"learning_rate": 2, "momentum": 0.9, "epochs": 500, "l2": PENALTY}
    strate.train(top, hidden, XOR, optimizer="sgd", batch_size=None, **descent)  # type: ignore[arg-type]
    network.weights[1], network.biases[1] = top.weights[0], top.biases[0]
    return network


def fewest_errors_of_a_line() -> int:
    """Over all the ways of labelling the four points that a line can draw."""
    return min(
        int((labels != XOR).sum())
        for labels in map(np.array, product((0, 1), repeat=4))
        if labels.min() == labels.max() or strate.separability(POINTS, labels)
    )


class XorLesson(Lesson):
    title = "XOR"
    code = f"""{XOR_CODE}
        network = start(0)
        strate.train(network, X, y, epochs=5000, **descent)
        print(network.predict_proba(X))
        for weights, bias in zip(network.weights[0], network.biases[0]):
            print(strate.logic_gate(weights, bias))
    """

    def __init__(self) -> None:
        self.by_hand = strate.Network.from_parameters(
            [[[1, 1], [-1, -1]], [[1, 1]]], [[-0.5, 1.5], [-1.5]], activation="step"
        )
        self.learnt = xor_start(0)
        self.losses = descend(self.learnt, 5_000)
        self.losses += descend(self.learnt.copy(), 15_001)
        self.units = [
            (weights, bias, strate.logic_gate(weights, bias))
            for layer in zip(self.learnt.weights, self.learnt.biases, strict=True)
            for weights, bias in zip(*layer, strict=True)
        ]
        self.parallel = on_lines([[1, 1], [1, 1]], [0.5, 1.5])
        self.crossed = on_lines([[1, 0], [0, 1]], [0.5, 0.5])
        normals = [[math.cos(a), math.sin(a)] for a in np.linspace(0, math.pi, 8, endpoint=False)]
        self.equal = [
            on_lines([normal] * 2, [sum(normal) / 2 + shift] * 2)
            for normal, shift in product(normals, (-0.35, 0, 0.35))
        ]

    def figures(self) -> list[Figure]:
        product_unit = strate.Network.from_parameters([[[1, 1, -2]]], [[-0.5]])
        with_product = product_unit.predict(np.column_stack([POINTS, POINTS.prod(axis=1)]))
        by_hand = "XOR" if n_right(self.by_hand) == len(XOR) else "not XOR"
        weights, bias, gate = self.units[0]
        published_outputs = map(printed, ("0.0046", "0.9966", "0.9966", "0.0048"))
        return [
            Figure("Fewest errors of any line, in four", fewest_errors_of_a_line(), exactly(1)),
            Figure("−½ + x1 + x2 − 2·x1·x2: points right", (with_product == XOR).sum(), exactly(4)),
            Figure("Three step units compute", by_hand, exactly("XOR")),
            Figure("Parallel lines: loss", self.parallel.loss(POINTS, XOR), printed("0.056")),
            Figure("Parallel lines: points right", n_right(self.parallel), exactly(4)),
            Figure("Equal lines: most points right", max(map(n_right, self.equal)), exactly(3)),
            Figure(
                "Crossed lines: loss",
                self.crossed.loss(POINTS, XOR),
                near(math.log(2), 1e-9, "ln 2"),
            ),
            *(Figure(f"Loss at {n:,} updates", self.losses[n]) for n in (0, 200, 1_000, 5_000)),
            Figure("Loss at 10,000 updates", self.losses[10_000], printed("0.0019")),
            Figure("Loss at 20,000 updates", self.losses[20_000], printed("0.0009")),
            *map(
                Figure,
                [f"At 5,000: output for {name}" for name in POINT_NAMES],
                outputs(self.learnt),
                published_outputs,
            ),
            Figure("At 5,000: first unit's w1", weights[0], printed("8.25")),
            Figure("At 5,000: first unit's w2", weights[1], printed("8.25")),
            Figure("At 5,000: first unit's bias", bias, printed("−3.80")),
            Figure("At 5,000: its line cuts the axes at", gate.cuts[0], printed("0.461")),
        ]

    def explain(self, page: Page) -> None:
        midpoint = number_text(strate.separability(POINTS, XOR).shared_point)
        page.text(f"""
            XOR is 1 when exactly one of its two inputs is. Each class is a diagonal of the unit
            square, and the diagonals meet at {midpoint}. A line's score at a midpoint is the mean
            of its scores at the two ends. If all four corners were right, that score would be
            negative by one diagonal, and zero or more by the other. So every line makes at least
            one error in four.

            The way out is to give the line other coordinates. We can choose them: with x1·x2 as a
            third input, −½ + x1 + x2 − 2·x1·x2 is right everywhere. Or other units can compute
            them. XOR is the AND of OR and NAND, and each of those is one step unit.""")
        hidden = strate.hidden_representation(self.by_hand, POINTS)
        cells = np.column_stack([POINTS, hidden, self.by_hand.predict(POINTS)])
        header = ["x1", "x2", "OR: x1 + x2 ≥ ½", "NAND: x1 + x2 ≤ 1.5", "AND: OR + NAND ≥ 1.5"]
        page.table(Table(header, [list(map(number_text, row)) for row in cells]))

        page.heading("Placing the two lines")
        page.text(f"""
            Let each of two lines be a sigmoid unit, σ({STEEPNESS} × signed distance), and fit only
            the output, as a logistic regression with the penalty {PENALTY}·|w|² (the two constants
            are ours). The parallel lines x1 + x2 = 0.5 and 1.5 get {n_right(self.parallel)} points
            of 4, with a loss of {self.parallel.loss(POINTS, XOR):.3f}. Two equal lines are one
            line: the best of {len(self.equal)} that we tried gets {max(map(n_right, self.equal))}.
            The lines x1 = 0.5 and x2 = 0.5 only copy the inputs, and the loss stays at
            {self.crossed.loss(POINTS, XOR):.4f}, which is ln 2, that of tossing a coin.""")

        page.heading("Learning them")
        page.text("""
            Now let gradient descent place the lines: a 2-2-1 network of sigmoids, cross-entropy,
            all four points in each update, step 1, from the course's seed 0. Nobody tells it
            about logic. After 5,000 updates, its units read as the gates that we chose by hand.""")
        rows = [
            [name, number_text(weights, ".2f"), number_text(bias, ".2f"), gate.name]
            for name, (weights, bias, gate) in zip(
                ("hidden 1", "hidden 2", "output"), self.units, strict=True
            )
        ]
        page.table(Table(["Unit", "Weights", "Bias", "Gate"], rows))
        ax = page.plot("Among the inputs, the two hidden lines bound a band.")
        plots.decision_regions(self.learnt, POINTS, XOR, ax=ax)
        ax = page.plot("The hidden layer puts (0, 1) on top of (1, 0). One line is now enough.")
        top = strate.Network.from_parameters(self.learnt.weights[1:], self.learnt.biases[1:])
        hidden = strate.hidden_representation(self.learnt, POINTS)
        names = [f"hidden {number}: {self.units[number - 1][2].name}" for number in (1, 2)]
        plots.decision_regions(top, hidden, XOR, names=names, ax=ax)
        ax = page.plot("The loss lingers near ln 2, drops, then halves as time doubles.", wide=True)
        ax.loglog(range(1, len(self.losses)), self.losses[1:])
        ax.set(xlabel="updates", ylabel="loss")
