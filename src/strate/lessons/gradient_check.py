"""Checking a gradient by central differences, and catching a wrong one."""

import numpy as np

import strate
from strate.lessons.figures import Figure, number_text
from strate.lessons.lesson import Lesson
from strate.lessons.protocol import POINTS, XOR, XOR_CODE, Array, xor_start
from strate.reports import Page, Table


def without_the_slope(network: strate.Network, X: Array, y: Array) -> list[Array]:
    """Backpropagation with a classic slip: the hidden δ is not multiplied by g′(z)."""
    hidden, prediction = network.forward(X).a
    last = (prediction - y[:, None]) / len(X)
    first = last @ network.weights[1]
    return [first.T @ X, last.T @ hidden, first.sum(axis=0), last.sum(axis=0)]


class GradientCheckLesson(Lesson):
    title = "Checking a gradient"
    code = f"""{XOR_CODE}
        check = strate.check_gradients(start(0), X, y)
        print(check, check.curve(), sep="\\n")

        def mine(network, X, y):  # put your own backpropagation here
            right = network.gradients(X, y)
            return [4 * right.weights[0], right.weights[1]], right.biases

        print(strate.check_gradients(start(0), X, y, gradient=mine))
    """

    def __init__(self) -> None:
        self.right = strate.check_gradients(xor_start(0), POINTS, XOR)
        self.wrong = strate.check_gradients(xor_start(0), POINTS, XOR, gradient=without_the_slope)
        self.steps, self.errors = self.right.curve()

    def figures(self) -> list[Figure]:
        return [
            *(
                Figure(f"Largest error at h = {number_text(h)}", error)
                for h, error in zip(self.steps, self.errors, strict=True)
            ),
            Figure("Power of h, from 0.1 to 0.001", np.log10(self.errors[0] / self.errors[2]) / 2),
            Figure("With the slope forgotten: largest error", self.wrong.max_error),
            Figure("With the slope forgotten: layer blamed", self.wrong.wrong_layer or "none"),
        ]

    def explain(self, page: Page) -> None:
        best = self.errors.argmin()
        page.text(f"""
            A wrong gradient raises no error. Training just goes less well, and sometimes it even
            works. So measure the slope in a second, independent way: nudge one parameter by h
            each way, and take (L(θ + h) − L(θ − h)) / 2h.

            By Taylor's formula, L(θ ± h) = L ± h·L′ + h²·L″/2 ± h³·L‴/6 + …. Subtracting cancels
            the even terms, which leaves L′ with an error of h²·L‴/6. A step ten times smaller is
            a hundred times better, but only for a while. Each loss is rounded at about its
            sixteenth digit, and dividing by h magnifies that. On the XOR network at its seed 0
            start, the two errors balance near h = {number_text(self.steps[best])}, where the
            largest gap is {number_text(self.errors[best], ".0e")}.""")
        caption = "A right gradient draws a V. A wrong one is off by the same amount at any step."
        ax = page.plot(caption, wide=True)
        ax.loglog(self.steps, self.errors, "o-", label="backpropagation")
        ax.loglog(*self.wrong.curve(), "s-", label="with the slope forgotten")
        coarse, fine = self.steps[: best + 1], self.steps[best:]
        formula = self.errors[0] * (coarse / coarse[0]) ** 2
        ax.loglog(coarse, formula / 10, "--", color="grey", label="slope of h²: the formula")
        ax.loglog(fine, 1e-17 / fine / 10, ":", color="grey", label="slope of 1/h: rounding")
        ax.set(xlabel="step h", ylabel="largest error")
        ax.legend(frameon=False, loc="upper center", bbox_to_anchor=(0.55, 0.88))

        page.heading("Finding the slip")
        page.text("""
            Forget to multiply by g′(z) in the hidden layer, and the output layer is still right.
            An error in δ spreads only backwards, so look first at the wrong layer that is nearest
            the output.""")
        rows = [
            [name, number_text(right, ".1e"), number_text(wrong, ".1e")]
            for name, right, wrong in zip(
                ("1, hidden", "2, output"), self.right.errors, self.wrong.errors, strict=True
            )
        ]
        header = ["Layer", "Backpropagation", "Slope forgotten"]
        page.table(Table(header, rows, "Largest error in each layer."))
        page.text("""
            Two precautions. Work in float64, since float32 leaves too few digits for the
            subtraction. And ReLU has no slope at zero, so a difference taken across that kink
            proves nothing: strate.check_gradients then tries a finer step, and failing that leaves
            the parameter out and says so.""")
