"""Layers with no activation between them are one layer."""

import math
from typing import Any

import numpy as np

import strate
from strate import plots
from strate.lessons.figures import Figure, Published, exactly, near, number_text
from strate.lessons.lesson import Lesson
from strate.lessons.protocol import Split, accuracy, digits
from strate.reports import Page

WIDTH = 128
STEPS = (0.5, 0.2, 0.1, 0.05, 0.02, 0.01)
# The course states no batch size, initialisation or seed. These reproduce its pattern.
PROTOCOL: dict[str, Any] = {"optimizer": "sgd", "batch_size": 64}
EPOCHS, MOST_EPOCHS, MNIST_ROWS = 15, 600, 60_000
PUBLISHED_ACCURACIES = {0.2: 0.9237, 0.1: 0.9256, 0.05: 0.9244, 0.02: 0.9240, 0.01: 0.9212}
#: How many of each digit MNIST's test set has. Look-alikes share its file names and shapes.
MNIST_TEST_COUNTS = [980, 1135, 1032, 1010, 982, 892, 958, 1028, 974, 1009]


def roughly(published: float) -> Published:
    return near(published, 0.005, f"{published:.4f} ± 0.005")


def is_mnist(data: Split) -> bool:
    return (
        data.X.shape == (MNIST_ROWS, 784) and np.bincount(data.y_test).tolist() == MNIST_TEST_COUNTS
    )


class StackingLesson(Lesson):
    title = "Stacking is not enough"
    code = """
        from sklearn.datasets import load_digits
        import strate

        X, y = load_digits(return_X_y=True)
        X = X / 16
        stack = strate.Network([64, 128, 10], activation="identity", init="he_normal")
        strate.train(stack, X, y, optimizer="sgd", learning_rate=0.1, epochs=15)

        flat = strate.collapse(stack)
        print(flat, abs(flat.predict_proba(X) - stack.predict_proba(X)).max(), sep="\\n")
        print(strate.product_rank(stack), strate.embed(flat, 128), sep="\\n")
    """

    def __init__(self, data: Split | None = None) -> None:
        self.data = used = data or digits()
        self.on_mnist = is_mnist(used)
        name = "MNIST (Y. LeCun, C. Cortes and C. Burges)" if self.on_mnist else used.name
        self.note = f"Trained on {name}: {len(used.y):,} images, and {len(used.y_test):,} to test."
        if not self.on_mnist:
            self.note += (
                " This is not MNIST, so the course's accuracies do not apply and are left out. "
                "To compare with them, run: strate lesson stacking --data MNIST_FOLDER"
            )
        # A small set gets about as many updates as MNIST, or the gaps would only show haste.
        self.epochs = min(max(EPOCHS * MNIST_ROWS // len(used.y), EPOCHS), MOST_EPOCHS)
        self.n_classes = int(max(used.y.max(), used.y_test.max())) + 1
        self.sweep = strate.sweep(
            self._network([WIDTH], "identity"),
            used.X,
            used.y,
            validation=(used.X_test, used.y_test),
            learning_rate=list(STEPS),
            epochs=self.epochs,
            **PROTOCOL,
        )
        if (best := self.sweep.best) is None:
            raise strate.DataError(f"Training on {used.name} diverged at every step size.")
        self.best, self.flat = best, strate.collapse(best.network)
        self.kept = accuracy(best.network, used.X_test, used.y_test)
        self.one_layer = self._accuracy(self._network([], "identity"), 0.1)
        self.with_relu = self._accuracy(self._network([WIDTH], "relu"), 0.5)
        self.gain = round((self.kept - self.one_layer) * len(used.y_test))
        folded, stacked = (each.predict_proba(used.X_test) for each in (self.flat, best.network))
        self.gap = np.abs(folded - stacked).max()

    def figures(self) -> list[Figure]:
        stack, flat = (
            strate.Network(sizes).n_parameters for sizes in ([784, WIDTH, 10], [784, 10])
        )
        measured = []
        for step, trial in zip(STEPS, self.sweep, strict=True):
            outcome: Any = trial.accuracy
            if trial.diverged:
                how = "NaN" if math.isnan(trial.history.loss[-1]) else "diverged"
                outcome = f"{how} in epoch {trial.history.epochs}"
            said = PUBLISHED_ACCURACIES.get(step)
            published = roughly(said) if said else exactly("NaN in epoch 1")
            measured.append(Figure(f"Accuracy with step {step}", outcome, published))
        points = 100 * (self.kept - self.one_layer)
        measured += [
            Figure("Accuracy of one layer alone", self.one_layer, roughly(0.9193)),
            Figure(
                "Gain of the stack, in points", points, Published(0.63, "at most 0.63", 0, 0.63)
            ),
            Figure("Gain of the stack, in errors", self.gain, Published(63, "at most 63", 0, 63)),
            Figure("Rank of W2·W1", strate.product_rank(self.best.network), exactly(10)),
            Figure("Largest change in a probability on collapsing", self.gap),
            Figure("Accuracy with ReLU and step 0.5", self.with_relu),
        ]
        return [
            Figure("Parameters of 784-128-10", stack, exactly(101_770)),
            Figure("Parameters of 784-10", flat, exactly(7_850)),
            Figure("Parameters that the hidden layer adds", stack - flat, exactly(93_920)),
            *(each if self.on_mnist else each._replace(published=None) for each in measured),
        ]

    def explain(self, page: Page) -> None:
        stack = self.best.network
        shape, added = "-".join(map(str, stack.sizes)), stack.n_parameters - self.flat.n_parameters
        page.text("""
            Put one layer on another with nothing between them, and the scores are

            W2·(W1·x + b1) + b2 = (W2·W1)·x + (W2·b1 + b2).

            That is a single layer, with W = W2·W1 and b = W2·b1 + b2. By induction, so is a stack
            of any depth.

            The converse holds too, if the hidden layer is at least as wide as the output. Given W,
            let W1 be W padded with rows of zeros, and let W2 pick the first rows back out. So the
            two families hold exactly the same functions. In both, the region where a class wins is
            an intersection of half-spaces, hence convex. A narrower hidden layer can only take
            something away, by limiting the rank of W.""")
        page.heading("The experiment")
        page.text(f"""
            We train a {shape} stack with no activation, by plain SGD for {self.epochs} epochs, at
            six step sizes. It has {added:,} more parameters than the one-layer model, which we
            train at step 0.1. The course states no batch size or initialisation; ours are 64 and
            He's. Like the course, we pick the step on the test set, which flatters the result. In
            real work, pick it on validation data.""")
        ax = page.plot(f"The step kept is {self.best.settings['learning_rate']}.")
        plots.sweep(self.sweep, baseline=self.one_layer, ax=ax)
        ax.set(xlabel="step", ylabel="test accuracy")
        if math.isqrt(stack.sizes[0]) ** 2 == stack.sizes[0]:
            ax = page.plot(
                "All that the stack has learnt, W2·W1: a template for each class, from 0 on."
            )
            plots.weights_as_images(self.flat, ax=ax)
        page.text(f"""
            The best stack scores {self.kept:.4f} and one layer {self.one_layer:.4f}, a difference
            of {abs(self.gain):,} in {len(self.data.y_test):,} images. Such a gap does not refute
            the equality: two trainings stop at different points of one family, and the stack had
            six tries. Collapse it into one layer, and the largest change in any probability is
            {number_text(self.gap, ".0e")}, which is rounding.

            The product W2·W1 has rank {strate.product_rank(stack)}. That alone proves nothing,
            since no matrix with {self.n_classes} rows could have a rank above {self.n_classes}:
            the proof is the algebra. What a hidden layer needs is a bend. With ReLU between the
            same two layers, at step 0.5, the accuracy is {self.with_relu:.4f}.""")

    def _network(self, hidden: list[int], activation: str) -> strate.Network:
        sizes = [self.data.X.shape[1], *hidden, self.n_classes]
        return strate.Network(sizes, activation=activation, init="he_normal")

    def _accuracy(self, network: strate.Network, step: float) -> float:
        X, y = self.data.X, self.data.y
        strate.train(network, X, y, learning_rate=step, epochs=self.epochs, **PROTOCOL)
        return accuracy(network, self.data.X_test, self.data.y_test)
