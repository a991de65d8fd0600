"""Training an ensemble: trials of every style, then more of those that did well."""

import zlib
from contextlib import closing
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from strate.arrays import Array
from strate.ensembles import recipe
from strate.ensembles.encoding import Encoding
from strate.ensembles.member import Lesson, Switch, Trial, best_round
from strate.ensembles.orders import Orders
from strate.ensembles.rows import TrainingRows
from strate.ensembles.shares import Blend, share_counts
from strate.ensembles.tasks import Course, final_member, trial_member
from strate.ensembles.teams import Team
from strate.inputs import Examples
from strate.network import Network
from strate.training.members import Member, train_members
from strate.training.origins import of_array
from strate.training.workers import Workers


class Candidate:
    """A style, and what has been trained of it."""

    def __init__(self, rows: TrainingRows, style: recipe.Style, seed: int) -> None:
        self.encoding, inputs = Encoding.learn(rows, style, np.random.default_rng(seed))
        examples = Examples(inputs, rows.y, rows.weights if np.ptp(rows.weights) else None)
        self.lesson = Lesson(style, examples, rows.n_outputs, self.encoding.sources())
        self.trials: list[Trial] = []
        self.finals: list[Network] = []

    def team(self, share: float, most_trials: int | None) -> Team:
        trials = [trial.network for trial in self.trials[:most_trials]]
        votes = np.repeat([1, recipe.FINAL_WEIGHT], [len(trials), len(self.finals)])
        shares = share * votes / votes.sum()
        return Team(self.lesson.style.name, self.encoding, trials + self.finals, shares)


class TableFitting:
    """Every seed is drawn here, in one order, so that the result never depends on `n_jobs`."""

    #: Rows that trials were validated on, and the blend of their outputs for them.
    validated: Array
    outputs: Array

    def __init__(self, rows: TrainingRows, orders: Orders) -> None:
        self.rows, self.interrupted, self._checkpoint = rows, False, orders.checkpoint
        self._n_jobs, self._progress = orders.n_jobs, orders.progress
        self._rng = np.random.default_rng(orders.seed)
        n_folds, n_tried, self._n_finals = recipe.effort_for(len(rows.y))
        self._folds = rows.folds(n_folds, self._rng)[:n_tried]
        self._switch, self._done = Switch(), 0
        self._total = len(recipe.STYLES) * len(self._folds) + self._n_finals

    def run(self, styles: list[recipe.Style]) -> list[Team]:
        """After Ctrl-C, the teams hold the networks that were finished, or else those under way."""
        self.candidates: list[Candidate] = Parallel(self._n_jobs, require="sharedmem")(
            delayed(Candidate)(self.rows, style, self._seed()) for style in styles
        )
        lessons = {each.lesson.style.name: each.lesson for each in self.candidates}
        with Workers(Course(lessons, self._switch), self._n_jobs) as workers:
            plans = [(each, fold, self._seed()) for fold in self._folds for each in self.candidates]
            trials = [(x.trials, trial_member(x.lesson, fold, seed)) for x, fold, seed in plans]
            self._train(trials, workers)
            if not any(each.trials for each in self.candidates):
                self._take_unfinished([seed for _, _, seed in plans])
            shares = self._choose()
            counts = share_counts(self._n_finals, shares)
            if not self.interrupted:
                finals = [
                    (each.finals, final_member(each.lesson, best_round(each.trials), self._seed()))
                    for each, count in zip(self.candidates, counts, strict=True)
                    for _ in range(count)
                ]
                self._train(finals, workers)
        most_trials = None if self.interrupted else recipe.TRIALS_KEPT
        pairs = zip(self.candidates, shares, strict=True)
        return [candidate.team(share, most_trials) for candidate, share in pairs]

    def _take_unfinished(self, seeds: list[int]) -> None:
        """Ctrl-C came before any trial's end: those of the first fold count as they stand."""
        for candidate, seed in zip(self.candidates, seeds, strict=False):
            so_far = self._switch.under_way.get(seed)
            if trial := so_far and so_far():
                candidate.trials.append(trial)
        if not any(each.trials for each in self.candidates):
            raise KeyboardInterrupt

    def _choose(self) -> Array:
        """Keep the candidates that earn a share in the blend, and return their shares."""
        tried = [each for each in self.candidates if each.trials]
        n_folds = min(len(each.trials) for each in tried)
        self.validated = np.concatenate(self._folds[:n_folds])
        outputs = np.array(
            [np.vstack([trial.outputs for trial in each.trials[:n_folds]]) for each in tried]
        )
        y, weights = self.rows.y[self.validated], self.rows.weights[self.validated]
        kept, shares, self.outputs = Blend.of(outputs, y, weights)
        self.candidates = [tried[place] for place in kept]
        return shares

    def _train(self, jobs: list[tuple[list[Any], Member[Any]]], workers: Workers) -> None:
        """Each job has the list for its result, which fills in the order of the jobs."""
        finished: dict[int, Any] = {}
        try:
            members = [member for _, member in jobs]
            with closing(train_members(members, workers, self._checkpoint)) as results:
                for place, result in results:
                    finished[place] = result
                    self._done += 1
                    self._progress(self._done / self._total)
        except BaseException as error:
            self._switch.on, self.interrupted = False, True
            if not isinstance(error, KeyboardInterrupt):
                raise
        with_gaps = set()  # the nth trial of a style must be that of the nth fold
        for place, (kept, _) in enumerate(jobs):
            if place not in finished:
                with_gaps.add(id(kept))
            elif id(kept) not in with_gaps:
                kept.append(finished[place])

    def _seed(self) -> int:
        return int(self._rng.integers(2**62))


def origin_of(rows: TrainingRows) -> dict[str, Any]:
    """What a checkpoint compares, beside the user's settings."""
    return {
        "the table of numbers": of_array(rows.columns.numbers),
        "the table of categories": of_array(rows.columns.codes),
        "the target": of_array(rows.y),
        "the rows' weight": of_array(rows.weights),
        "the number of outputs": rows.n_outputs,
        "the recipe's checksum": zlib.crc32(repr(recipe.STYLES).encode()),
    }
