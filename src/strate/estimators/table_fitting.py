"""Training a table estimator's networks, and giving each style its share."""

from collections.abc import Callable

import numpy as np
from joblib import Parallel, delayed
from scipy.optimize import minimize

from strate.arrays import Array
from strate.estimators.table_encoding import Encoding
from strate.estimators.table_ensemble import Team
from strate.estimators.table_member import Switch, Trained, train_member
from strate.estimators.table_recipe import FOLDS, Style
from strate.estimators.table_rows import TrainingRows
from strate.inputs import Examples

#: Takes the fraction of the work that is done.
Progress = Callable[[float], object]


class TableFitting:
    def __init__(
        self, rows: TrainingRows, n_levels: list[int], styles: list[Style], seed: int
    ) -> None:
        self.rows, self.styles = rows, styles
        rng = np.random.default_rng(seed)
        self.folds = rows.folds(FOLDS, rng)
        self.n_folds = max(1, self.folds.max() + 1)
        self.seeds = rng.integers(2**62, size=(len(styles), FOLDS))
        self.encoded = [Encoding.learn(rows, n_levels, style, rng) for style in styles]
        self.members: list[list[Trained]] = [[] for _ in styles]
        self.interrupted = False

    def run(self, n_jobs: int, progress: Progress) -> list[Team]:
        """After Ctrl-C, the teams hold the networks that were finished."""
        jobs = [(s, fold) for fold in range(self.n_folds) for s in range(len(self.styles))]
        switch = Switch()
        try:
            parallel = Parallel(n_jobs, prefer="threads", return_as="generator")
            trained = parallel(
                delayed(train_member)(
                    self.examples(s),
                    self.rows.n_outputs,
                    np.flatnonzero(self.folds == fold),
                    self.styles[s],
                    int(self.seeds[s, fold]),
                    switch,
                )
                for s, fold in jobs
            )
            try:
                for done, (member, (s, _)) in enumerate(zip(trained, jobs, strict=True), 1):
                    self.members[s].append(member)
                    progress(done / len(jobs))
            except BaseException as error:
                trained.throw(error)  # joblib cancels what is left, and raises it again
        except KeyboardInterrupt:
            if not any(self.members):
                raise
            self.interrupted = True
        finally:
            switch.on = False
        ready = [s for s, members in enumerate(self.members) if members]
        count = min(len(self.members[s]) for s in ready)
        self.held_out = np.concatenate([m.held_out for m in self.members[0][:count]])
        outputs = np.array([np.vstack([m.outputs for m in self.members[s][:count]]) for s in ready])
        shares = _shares(outputs.astype(float), self.rows, self.held_out)
        self.outputs = np.tensordot(shares, outputs, 1)
        return [
            Team(
                self.styles[s].name,
                float(share),
                self.encoded[s][0],
                [m.network for m in self.members[s]],
            )
            for s, share in zip(ready, shares, strict=True)
        ]

    def examples(self, s: int) -> Examples:
        weights = self.rows.weights
        return Examples(self.encoded[s][1], self.rows.y, weights if np.ptp(weights) else None)


def _shares(outputs: Array, rows: TrainingRows, held_out: Array) -> Array:
    y, weights = rows.y[held_out], rows.weights[held_out]

    def loss(logs: Array) -> float:
        blend = np.tensordot(np.exp(logs) / np.exp(logs).sum(), outputs, 1)
        if rows.n_outputs == 1:
            losses = (blend - y)[:, 0] ** 2
        else:
            losses = -np.log(np.clip(blend[np.arange(len(y)), y], 1e-15, 1))
        return float(np.log(np.average(losses, weights=weights) + 1e-15) + logs @ logs / len(y))

    shares = np.exp(minimize(loss, np.zeros(len(outputs))).x)
    return np.asarray(shares / shares.sum())
