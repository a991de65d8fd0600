"""Training a table estimator: trials of every style, then more of those that did well."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from strate.arrays import Array
from strate.estimators.tables import recipe
from strate.estimators.tables.encoding import Encoding
from strate.estimators.tables.ensemble import Team
from strate.estimators.tables.member import (
    Lesson,
    Switch,
    Trial,
    best_round,
    train_final,
    train_trial,
)
from strate.estimators.tables.rows import TrainingRows
from strate.estimators.tables.shares import best_shares
from strate.inputs import Examples
from strate.network import Network

#: Takes the fraction of the work that is done.
Progress = Callable[[float], object]


class Candidate:
    """A style, and what has been trained of it."""

    def __init__(self, rows: TrainingRows, style: recipe.Style, seed: int) -> None:
        self.encoding, inputs = Encoding.learn(rows, style, np.random.default_rng(seed))
        examples = Examples(inputs, rows.y, rows.weights if np.ptp(rows.weights) else None)
        self.lesson = Lesson(style, examples, rows.n_outputs, self.encoding.sources())
        self.trials: list[Trial] = []
        self.finals: list[Network] = []

    def team(self, share: float) -> Team:
        networks = [*(trial.network for trial in self.trials), *self.finals]
        votes = np.repeat([1, recipe.FINAL_WEIGHT], [len(self.trials), len(self.finals)])
        return Team(self.lesson.style.name, self.encoding, networks, share * votes / votes.sum())


class TableFitting:
    """Every seed is drawn here, in one order, so that the result never depends on `n_jobs`."""

    #: Rows that trials were validated on, and the blend of their outputs for them.
    validated: Array
    outputs: Array

    def __init__(self, rows: TrainingRows, seed: int, n_jobs: int, progress: Progress) -> None:
        self.rows, self.interrupted = rows, False
        self._rng, self._n_jobs, self._progress = np.random.default_rng(seed), n_jobs, progress
        n_folds, n_tried, self._n_finals = recipe.effort_for(len(rows.y))
        self._folds = rows.folds(n_folds, self._rng)[:n_tried]
        self._switch, self._done = Switch(), 0
        self._total = len(recipe.STYLES) * len(self._folds) + self._n_finals

    def run(self, styles: list[recipe.Style]) -> list[Team]:
        """After Ctrl-C, the teams hold the networks that were finished."""
        self.candidates: list[Candidate] = Parallel(self._n_jobs, prefer="threads")(
            delayed(Candidate)(self.rows, style, self._seed()) for style in styles
        )
        self._train(
            (each.trials, train_trial, each.lesson, fold)
            for fold in self._folds
            for each in self.candidates
        )
        shares = self._choose()
        counts = np.diff(np.round(self._n_finals * shares.cumsum()), prepend=0)
        if not self.interrupted:
            self._train(
                (each.finals, train_final, each.lesson, best_round(each.trials))
                for each, count in zip(self.candidates, counts, strict=True)
                for _ in range(int(count))
            )
        return list(map(Candidate.team, self.candidates, shares))

    def _choose(self) -> Array:
        """Keep the candidates that earn a share in the blend, and return their shares."""
        tried = [each for each in self.candidates if each.trials]
        n_folds = min(len(each.trials) for each in tried)
        self.validated = np.concatenate(self._folds[:n_folds])
        outputs = np.array(
            [np.vstack([trial.outputs for trial in each.trials[:n_folds]]) for each in tried]
        )
        y, weights = self.rows.y[self.validated], self.rows.weights[self.validated]
        shares = best_shares(outputs, y, weights)
        kept = np.flatnonzero(shares >= recipe.LEAST_SHARE)
        self.candidates, shares = (
            [tried[place] for place in kept],
            shares[kept] / shares[kept].sum(),
        )
        self.outputs = np.tensordot(shares, outputs[kept], 1)
        return np.asarray(shares)

    def _train(self, jobs: Iterable[tuple[list[Any], Callable[..., Any], Lesson, Any]]) -> None:
        """Each job has the list for its result, a function, and that function's arguments."""
        calls = [
            (results, delayed(train)(lesson, extent, self._seed(), self._switch))
            for results, train, lesson, extent in jobs
        ]
        parallel = Parallel(self._n_jobs, prefer="threads", return_as="generator")
        finished = parallel(call for _, call in calls)
        try:
            for result, (results, _) in zip(finished, calls, strict=True):
                results.append(result)
                self._done += 1
                self._progress(self._done / self._total)
        except BaseException as error:
            self._switch.on, self.interrupted = False, True
            try:
                finished.throw(error)  # joblib cancels what is left, and raises it again
            except KeyboardInterrupt:
                if not self._done:
                    raise

    def _seed(self) -> int:
        return int(self._rng.integers(2**62))
