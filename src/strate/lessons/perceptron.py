"""Rosenblatt's rule: the convergence theorem, and the cycle when it does not apply."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning

import strate
from strate import plots
from strate.lessons.figures import Figure, exactly, number_text, printed
from strate.lessons.lesson import Lesson
from strate.lessons.protocol import POINTS, XOR, Array
from strate.reports import Page, Table

AND = np.array([0, 0, 0, 1])
# Invented for this lesson: links and exclamation marks. The last of each kind is the odd one out.
WANTED = [(0, 0), (1, 0), (0, 2), (2, 1), (1, 3), (3, 0), (4, 1), (6, 5)]
SPAM = [(5, 4), (7, 2), (3, 6), (8, 5), (6, 7), (4, 5), (7, 4), (1, 1)]
ODD_ONES = [7, 15]


def fit(X: Array, y: Array, epochs: int = 1000) -> strate.Perceptron:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # here, failing is the point
        return strate.Perceptron(max_iter=epochs).fit(X, y)


def theta(model: strate.Perceptron) -> Array:
    return np.append(model.intercept_, model.coef_)


class PerceptronLesson(Lesson):
    title = "The perceptron"
    code = """
        import strate

        X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]
        model = strate.Perceptron().fit(X, y)
        print(model.mistakes_, model.n_corrections_, model.intercept_, model.coef_)
        print(strate.best_margin(X, y).bound)
        print(strate.separability(X, [0, 1, 1, 0]))  # XOR
    """

    def __init__(self) -> None:
        self.on_and, self.on_xor = fit(POINTS, AND), fit(POINTS, XOR)
        self.best = strate.best_margin(POINTS, AND)
        self.mail = np.array(WANTED + SPAM), np.repeat(["wanted", "spam"], 8)
        self.tidy_mail = np.delete(self.mail[0], ODD_ONES, 0), np.delete(self.mail[1], ODD_ONES)
        self.on_mail, self.on_tidy_mail = fit(*self.mail), fit(*self.tidy_mail)

    def figures(self) -> list[Figure]:
        mistakes, tie = self.on_xor.mistakes_, fit(POINTS, XOR, 2)
        on_the_line = POINTS[tie.decision_function(POINTS) == 0]
        return [
            Figure("Class given to a score of zero", tie.predict(on_the_line).min(), exactly(1)),
            Figure("AND: corrections", self.on_and.n_corrections_, exactly(11)),
            Figure("AND: final θ", number_text(theta(self.on_and))),
            Figure("AND: R²", self.best.radius**2),
            Figure("AND: best margin γ", self.best.margin),
            Figure("AND: bound R²/γ²", self.best.bound, printed("51")),
            Figure("XOR: mistakes in epoch 1", mistakes[0], exactly(3)),
            Figure("XOR: mistakes in epoch 2", mistakes[1], exactly(3)),
            Figure("XOR: mistakes in each later epoch", mistakes[2:].mean(), exactly(4)),
            *(
                Figure(f"XOR: {name} after epoch {model.n_iter_:,}", value, exactly(published))
                for model in (tie, self.on_xor)
                for name, value, published in zip(
                    ("bias", "w1", "w2"), theta(model), (0, -1, 0), strict=True
                )
            ),
            Figure("XOR: corrections in 1,000 epochs", self.on_xor.n_corrections_, exactly(3998)),
            Figure("Our 16 e-mails: mistakes in the last epoch", self.on_mail.mistakes_[-1]),
            Figure(
                "Without two of them: mistakes in the last epoch", self.on_tidy_mail.mistakes_[-1]
            ),
        ]

    def explain(self, page: Page) -> None:
        page.text("""
            A perceptron gives a point x the score θ·(1, x), where θ = (bias, w1, w2), and answers
            1 when the score is zero or more. It starts at θ = 0 and visits the points in order.
            After each, it adds η·(label − prediction)·(1, x) to θ, with η = 1: a right answer
            changes nothing, and a wrong one moves that point's score the right way. It stops
            after an epoch with no mistake.""")
        page.table(self._epochs())
        ax = page.plot("The line found for AND passes through (1, 1): a score of zero is class 1.")
        plots.decision_regions(self.on_and, POINTS, AND, ax=ax)
        ax = page.plot("On AND the mistakes end. On XOR each epoch undoes its own corrections.")
        for name, model in (("AND", self.on_and), ("XOR", self.on_xor)):
            first = model.mistakes_[:10]
            ax.plot(range(1, len(first) + 1), first, "o-", label=name)
        ax.set(xlabel="epoch", ylabel="mistakes", yticks=range(5))
        ax.legend(frameon=False)

        page.heading("Why it stops")
        page.text(f"""
            Suppose that some vector u of length 1 gives every point a score of the right sign,
            and of size γ or more. Let R be the length of the longest (1, x).

            Each correction adds at least ηγ to θ·u, so after k of them θ·u ≥ kηγ. A correction
            is made only when θ does not already lean towards the vector added, so it adds at
            most η²R² to the square of θ's length. With Cauchy–Schwarz in the middle:

            kηγ ≤ θ·u ≤ |θ| ≤ ηR√k.

            Hence k ≤ R²/γ², whatever the step and the order of the points.

            For AND, R² = {self.best.radius**2:.0f}. The best u lies along
            {number_text(self.best.theta / self.best.margin, ".3g")}, with
            γ = 1/√{self.best.margin**-2:.0f}, so the bound is {self.best.bound:.0f} corrections;
            the rule took {self.on_and.n_corrections_}. The bias counts in the length of u, so γ
            is not the distance from the line to the nearest point.""")

        page.heading("When it does not")
        page.text("""
            With no separating line, the rule never rests, and where it happens to stand need not
            be a good place. Two exceptions in a data set are enough. The course shows this on
            e-mails whose data is not available, so the sixteen below are our own invention.""")
        for model, (X, y), caption in (
            (self.on_mail, self.mail, "All sixteen: still making mistakes after {:,} epochs."),
            (self.on_tidy_mail, self.tidy_mail, "Without the two odd ones: done in {:,} epochs."),
        ):
            ax = page.plot(caption.format(model.n_iter_))
            plots.decision_regions(model, X, y, names=("links", "exclamation marks"), ax=ax)

    def _epochs(self) -> Table:
        rows = []
        for epoch in range(1, self.on_and.n_iter_ + 1):
            rows.append([str(epoch)])
            for labels in (AND, XOR):
                model = fit(POINTS, labels, epoch)
                rows[-1] += [str(model.mistakes_[-1]), number_text(theta(model))]
        return Table(
            ["Epoch", "Mistakes on AND", "θ after it", "Mistakes on XOR", "θ after it"], rows
        )
