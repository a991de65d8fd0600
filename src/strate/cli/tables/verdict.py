"""A table model's score in plain words."""

import math

import numpy as np

from strate.cli.tables.model import TableModel
from strate.cli.tables.scoring import TableScore
from strate.display import counted, shown

#: Of a normal distribution, 95% lies within this many standard deviations.
_Z = 1.96
#: A rival within this many percent of the error is about as good.
_CLOSE = 0.03


def headline(model: TableModel, result: TableScore) -> str:
    name, metrics, count = model.target.column.name, result.score.metrics, result.n_rows
    if model.target.classes is None:
        return f"It predicts {name} with an average error of {shown(metrics['mae'])}"
    accuracy = metrics["accuracy"] or 0.0
    right = round(accuracy * count)
    return f"It gets {name} right for {right:,} of {counted(count, 'row')} ({accuracy:.1%})"


def on_which_rows(model: TableModel, result: TableScore) -> str:
    score, count = result.score, result.n_rows
    if not score.held_out:
        return f"This may flatter it, since the test used {score.source}."
    text = f"The test used {score.source}. "
    if model.target.classes is None:
        miss = np.quantile(np.abs(result.answers[:, 0] - result.rows.y), 0.9)
        return f"{text}Nine in ten predictions are within {shown(miss)} of the truth."
    low, high = _wilson_interval(score.metrics["accuracy"] or 0.0, count)
    low, high = math.floor(100 * low), min(100, math.ceil(100 * high))
    return f"{text}On more rows like them, expect it to be right {low}% to {high}% of the time."


def against_baselines(model: TableModel, result: TableScore) -> str:
    sentences, classes = [], model.target.classes
    if model.constant is not None:
        figures = result.baselines["constant"]
        if classes is None:
            sentences.append(
                f"Always answering the average, {shown(model.constant[0])}, "
                f"would be off by {shown(figures['mae'])}."
            )
        else:
            sentences.append(
                f"Always answering {classes[model.constant.argmax()]}, the commonest, "
                f"would get {figures['accuracy']:.1%} right."
            )
    if figures := result.baselines.get("linear", {}):
        name = "mae" if classes is None else "accuracy"
        ours, theirs = result.score.metrics[name] or 0.0, figures[name] or 0.0
        does = f"is off by {shown(theirs)}" if classes is None else f"gets {theirs:.1%}"
        if classes is not None:
            ours, theirs = 1 - ours, 1 - theirs
        # A difference of a row or two is chance.
        slack = _CLOSE * theirs + (0 if classes is None else 2.5 / result.n_rows)
        if ours < theirs - slack:
            sentences.append(f"A simple linear formula {does}, so the networks add something.")
        else:
            how = "better" if ours > theirs + slack else "about as well"
            sentences.append(f"A simple linear formula {does}: on this table it does {how}.")
    return " ".join(sentences)


def _wilson_interval(share: float, count: int) -> tuple[float, float]:
    centre = share + _Z**2 / (2 * count)
    reach = _Z * math.sqrt(share * (1 - share) / count + _Z**2 / (4 * count**2))
    return max(0, (centre - reach) / (1 + _Z**2 / count)), (centre + reach) / (1 + _Z**2 / count)
