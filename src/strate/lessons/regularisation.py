"""The weight penalty on XOR, then the cures for overfitting on real data."""

from typing import Any

import numpy as np
from sklearn.datasets import load_diabetes

import strate
from strate import plots
from strate.lessons.figures import Figure, number_text, printed
from strate.lessons.lesson import Lesson
from strate.lessons.protocol import Array, descend, norm, outputs, xor_start
from strate.reports import Page, Table

#: The numbers of updates after which the weights are measured.
STOPS = (100, 200, 300, 400, 500, 700, 1_000, 1_500, 2_000, 3_000, 5_000, 10_000, 20_000, 50_000)
PENALTIES = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3)
EPOCHS, PATIENCE = 600, 30


def patients() -> list[tuple[Array, Array]]:
    """Rows for training, validation and test, standardised by the first of them."""
    table = np.column_stack(load_diabetes(return_X_y=True))
    parts = np.split(np.random.default_rng(0).permutation(table), [220, 330])
    parts = [(part - parts[0].mean(axis=0)) / parts[0].std(axis=0) for part in parts]
    return [(part[:, :-1], part[:, -1]) for part in parts]


class RegularisationLesson(Lesson):
    title = "Regularisation"
    code = """
        from sklearn.datasets import load_diabetes
        from sklearn.preprocessing import scale
        import strate

        X, y = map(scale, load_diabetes(return_X_y=True))
        training, validation = (X[:220], y[:220]), (X[220:], y[220:])
        for cure in {}, {"patience": 30}, {"l2": 0.03}, {"dropout": 0.5}:
            network = strate.Network([10, 128, 1], output="identity")
            strate.train(network, *training, validation=validation, epochs=600, **cure)
            print(cure, network.loss(*validation))
    """

    def __init__(self) -> None:
        self.on_xor = {l2: xor_start(0) for l2 in (0, 1e-3, 1e-2)}
        self.norms = {l2: {0: norm(network.weights)} for l2, network in self.on_xor.items()}
        for l2, network in self.on_xor.items():
            for updates in STOPS:
                descend(network, updates - max(self.norms[l2]), l2)
                self.norms[l2][updates] = norm(network.weights)

        self.parts = patients()
        self.networks: dict[str, strate.Network] = {}
        self.overfitted = self._train("No cure")
        self.stopped = self._train("Early stopping", patience=PATIENCE)
        self.sweep = strate.sweep(
            strate.Network([10, 128, 1], output="identity"),
            *self.parts[0],
            validation=self.parts[1],
            l2=list(PENALTIES),
            epochs=EPOCHS,
        )
        chosen = min(self.sweep, key=lambda trial: trial.loss)
        self.networks[f"Penalty {chosen.settings['l2']:g}, chosen by validation"] = chosen.network
        self._train("4 hidden units", width=4)
        self._train("Dropout 0.5", dropout=0.5)

    def figures(self) -> list[Figure]:
        held = outputs(self.on_xor[1e-3])
        return [
            *(Figure(f"λ = 0: norm at {n:,}", self.norms[0][n]) for n in (5_000, 50_000)),
            *(
                Figure(f"λ = 0.001: norm at {n:,}", self.norms[1e-3][n], printed("13.08"))
                for n in (5_000, 50_000)
            ),
            Figure("λ = 0.001: output for (0, 0)", held[0], printed("0.08")),
            Figure("λ = 0.001: output for (0, 1)", held[1], printed("0.92")),
            Figure("λ = 0.01: output for (0, 1)", outputs(self.on_xor[1e-2])[1]),
            Figure("Diabetes: best validation epoch", self.stopped.best_epoch),
            *(
                Figure(f"Diabetes, {name.lower()}: test error", network.loss(*self.parts[2]))
                for name, network in self.networks.items()
            ),
        ]

    def explain(self, page: Page) -> None:
        free, held = self.norms[0], outputs(self.on_xor[1e-3])
        page.text(f"""
            Once XOR is solved, cross-entropy still rewards more confidence, so the weights never
            stop growing: their norm is {free[5_000]:.2f} after 5,000 updates and
            {free[50_000]:.2f} after 50,000. Add λ·ΣW² to the loss, leaving the biases free. Its
            gradient is 2λW, so each step of size η first shrinks the weights by the factor
            1 − 2ηλ, and growth ends where the two pulls balance.

            With λ = 0.001 the norm settles at {self.norms[1e-3][50_000]:.2f}, and the outputs at
            {held[0]:.2f} and {held[1]:.2f}: right, and less sure. With λ = 0.01 the penalty wins.
            The weights vanish, and every output is ½.""")
        ax = page.plot("The norm of the weights on XOR, from seed 0.", wide=True)
        for (l2, norms), marker in zip(self.norms.items(), "os^", strict=True):
            ax.semilogx(STOPS, [norms[n] for n in STOPS], marker=marker, label=f"λ = {l2:g}")
        ax.set(xlabel="updates", ylabel="norm of the weights")
        ax.legend(frameon=False)

        page.heading("Overfitting on real data")
        sizes = [len(y) for _, y in self.parts]
        page.text(f"""
            The diabetes data (B. Efron, T. Hastie, I. Johnstone and R. Tibshirani) gives ten
            measurements for each patient, and how far the disease had gone a year later. We train
            on {sizes[0]} patients, make our choices on {sizes[1]} others, and keep {sizes[2]} for
            a final test. A 10-128-1 network has {self.networks["No cure"].n_parameters:,}
            parameters, ample to learn the training rows by heart.

            Its validation error is lowest at epoch {self.overfitted.best_epoch}, then climbs while
            the training error goes on falling. Early stopping waits {PATIENCE} epochs for a new
            low, gives up, and returns to the best one. The other cures limit what the network can
            do: a penalty, fewer units, or dropout, which silences units at random during
            training.""")
        ax = page.plot("With no cure, the two errors part ways.")
        plots.loss_curves(self.overfitted, ax=ax)
        ax.set(yscale="linear", ylim=(0, 1.2), ylabel="mean squared error")
        ax = page.plot("Too small a penalty overfits, and too large a one underfits.")
        plots.sweep(self.sweep, ax=ax)
        ax.set(xlabel="penalty λ", ylabel="validation error")
        rows = [
            [name, *(number_text(network.loss(*part), ".3f") for part in self.parts)]
            for name, network in self.networks.items()
        ]
        caption = "Mean squared error. Always answering the mean scores about 1."
        page.table(Table(["", "Training", "Validation", "Test"], rows, caption))
        page.text("""
            The lowest training error belongs to the worst model. With so few test patients, small
            differences between the cures mean little.""")

    def _train(self, name: str, width: int = 128, **cure: Any) -> strate.History:
        network = self.networks[name] = strate.Network([10, width, 1], output="identity")
        return strate.train(
            network, *self.parts[0], validation=self.parts[1], epochs=EPOCHS, **cure
        )
