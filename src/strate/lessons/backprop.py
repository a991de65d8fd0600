"""Backpropagation on one example, number by number."""

from functools import partial

import numpy as np

import strate
from strate.lessons.figures import Figure, exactly, number_text
from strate.lessons.lesson import Lesson
from strate.lessons.protocol import XOR_CODE, xor_start
from strate.reports import Page, Table

X, TARGET = np.array([[1.0, 0.0]]), np.array([1])
COLUMNS = ("Quantity", "Rule", "With numbers", "Value")
four = partial(number_text, form=".4f")


def factor(value: float) -> str:
    text = number_text(value) if value == round(value) else four(value)
    return f"({text})" if value < 0 else text


def times(*values: float) -> str:
    return " × ".join(map(factor, values))


class BackpropLesson(Lesson):
    title = "Backpropagation"
    code = f"""{XOR_CODE}
        seen = start(0).gradients([[1, 0]], [1])
        print(seen.z, seen.a, seen.loss, sep="\\n")
        print(seen.deltas, seen.weights, seen.biases, sep="\\n")
    """

    def __init__(self) -> None:
        self.network = xor_start(0)
        self.seen = self.network.gradients(X, TARGET)
        self.stepped = self.network.copy()
        strate.train(self.stepped, X, TARGET, optimizer="sgd", learning_rate=1, epochs=1)
        self.n_large = strate.Network([784, 100, 10]).n_parameters

    def figures(self) -> list[Figure]:
        seen = self.seen
        return [
            Figure("Parameters of 2-2-1", self.network.n_parameters, exactly(9)),
            Figure("Parameters of 784-100-10", self.n_large, exactly(79_510)),
            Figure(
                "Its passes for one gradient by differences", 2 * self.n_large, exactly(159_020)
            ),
            Figure("Prediction for (1, 0)", seen.a[1].item()),
            Figure("Loss", seen.loss),
            Figure("δ at the output", seen.deltas[1].item()),
            *(
                Figure(f"δ at hidden unit {j}", delta)
                for j, delta in enumerate(seen.deltas[0][0], 1)
            ),
            Figure("Loss after one step", self.stepped.loss(X, TARGET)),
        ]

    def explain(self, page: Page) -> None:
        page.text("""
            To improve a weight, we need the slope of the loss along it. Backpropagation is the
            chain rule, applied from the loss backwards so that no product is worked out twice.
            We follow one example, x = (1, 0) with target y = 1, through the 2-2-1 sigmoid network
            that the course starts from with seed 0. Its biases are zero.""")
        page.heading("Forward")
        page.table(Table(COLUMNS, self._forward()))
        page.heading("Backward")
        page.text("""
            Write δ for the slope of the loss along a unit's sum z. The loss is

            −y·ln p − (1 − y)·ln(1 − p).

            Its slope along p is (p − y)/(p(1 − p)), and the sigmoid's slope is p(1 − p). At the
            output, their product is just δ = p − y.

            A hidden unit acts on the loss only through the units that it feeds. So its δ is the
            sum of theirs, each times the weight of the link, times its own slope. For a whole
            layer, with ⊙ for the product term by term:

            δ = (Wᵀ·δ of the next layer) ⊙ g′(z), where W is the next layer's weights.""")
        page.table(Table(COLUMNS, self._backward()))
        page.heading("The step")
        page.text("""
            A weight enters z multiplied by its input, so its gradient is the δ of its unit times
            that input. A bias is a weight whose input is 1. With a step of 1, each parameter
            moves by minus its gradient.""")
        header = ("Parameter", "δ × input", "Gradient", "Before", "After")
        page.table(Table(header, rows := self._step()))
        page.text(f"""
            The prediction goes from {self.seen.a[1].item():.4f} to
            {self.stepped.predict_proba(X).item():.4f}, and the loss from {self.seen.loss:.4f} to
            {self.stepped.loss(X, TARGET):.4f}. The weights from x2 stay put, since x2 = 0.""")
        caption = "The hidden layer's gradients are far smaller: they have crossed a sigmoid."
        ax = page.plot(caption, wide=True)
        gradients = [
            np.column_stack(layer).ravel()
            for layer in zip(self.seen.weights, self.seen.biases, strict=True)
        ]
        names = [row[0] for row in rows]
        ax.barh(names[: len(gradients[0])], gradients[0], label="hidden layer")
        ax.barh(names[len(gradients[0]) :], gradients[1], label="output")
        ax.axvline(0, color="grey", linewidth=0.5)
        ax.invert_yaxis()
        ax.set(xlabel="gradient")
        ax.legend(frameon=False)
        page.heading("What it saves")
        page.text(f"""
            A layer has n_out·(n_in + 1) parameters. That makes {self.network.n_parameters} here,
            and {self.n_large:,} in a 784-100-10 network for handwritten digits. Nudging each one up
            and down to measure its slope would take {2 * self.n_large:,} forward passes for a
            single gradient. Backpropagation takes one pass forward and one back.""")

    def _forward(self) -> list[list[str]]:
        (z, out), (hidden, (p,)) = (
            [layer[0] for layer in each] for each in (self.seen.z, self.seen.a)
        )
        rows = []
        for j, weights in enumerate(self.network.weights[0]):
            total = " + ".join(map(times, weights, X[0]))
            rows.append([f"z{j + 1}", "weights · x + bias", f"{total} + 0", four(z[j])])
            rows.append([f"h{j + 1}", f"σ(z{j + 1})", f"σ({four(z[j])})", four(hidden[j])])
        total = " + ".join(map(times, self.network.weights[1][0], hidden))
        return [
            *rows,
            ["z", "weights · h + bias", f"{total} + 0", four(out[0])],
            ["p", "σ(z)", f"σ({four(out[0])})", four(p)],
            ["loss", "−ln p, since y = 1", f"−ln {four(p)}", four(self.seen.loss)],
        ]

    def _backward(self) -> list[list[str]]:
        delta = self.seen.deltas[1].item()
        rows = [["δ", "p − y", f"{four(self.seen.a[1].item())} − 1", four(delta)]]
        units = zip(
            self.network.weights[1][0], self.seen.a[0][0], self.seen.deltas[0][0], strict=True
        )
        for j, (weight, h, own) in enumerate(units, 1):
            rule = f"weight × δ × h{j} × (1 − h{j})"
            rows.append([f"δ{j}", rule, times(weight, delta, h, 1 - h), four(own)])
        return rows

    def _step(self) -> list[list[str]]:
        rows = []
        layers = ((["x1", "x2"], X[0], ["h1", "h2"]), (["h1", "h2"], self.seen.a[0][0], ["p"]))
        for layer, (sources, inputs, units) in enumerate(layers):
            for j, unit in enumerate(units):
                names = [*(f"{source} to {unit}" for source in sources), f"bias of {unit}"]
                columns = [
                    [*each.weights[layer][j], each.biases[layer][j]]
                    for each in (self.seen, self.network, self.stepped)
                ]
                for name, given, *values in zip(names, [*inputs, 1], *columns, strict=True):
                    rows.append(
                        [name, times(self.seen.deltas[layer][0, j], given), *map(four, values)]
                    )
        return rows
