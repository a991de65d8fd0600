"""The runs of `strate sweep`."""

from pathlib import Path
from typing import Any

from strate.cli import recipe, terminal
from strate.cli.fitting import ArrayRun, conclude
from strate.cli.problem import Problem, examples
from strate.cli.scoring import check_fit
from strate.training.sweep import sweep

#: Multiples of the usual learning rate, to try when no flag has several values.
_AROUND = (10, 3, 1, 0.3, 0.1)


def fit_best(
    problem: Problem,
    network_options: dict[str, Any],
    given: dict[str, Any],
    jobs: int | None,
    checkpoint: Path | None,
) -> ArrayRun:
    """The best run, with the sweep that it won. In `given`, the values to try are lists."""
    lists = {name: values for name, values in given.items() if isinstance(values, list)}
    varied: dict[str, Any] = {name: values for name, values in lists.items() if len(values) > 1}
    first = given | {name: values[0] for name, values in lists.items()}
    del first["hidden"]
    # The defaults must suit every network tried, and the largest is the first to diverge.
    largest = max(given["hidden"], key=sum)
    model = problem.new_model(list(largest), seed=first["seed"], **network_options)
    check_fit(model, problem.test)
    settings = recipe.training_settings(
        first, model.network, len(problem.training.X), validated=problem.validation is not None
    )
    if () in given["hidden"] and "dropout" not in given:
        settings.pop("dropout", None)
    if not varied:
        around = [float(f"{settings['learning_rate'] * factor:.1g}") for factor in _AROUND]
        varied = {"learning_rate": given.get("learning_rate", around)}

    training = examples(model, problem.training)
    with terminal.warnings_as_notes(), terminal.trial_progress(varied) as show:
        result = sweep(
            model.network,
            *training,
            validation=examples(model, problem.validation) if problem.validation else training,
            baseline=all(given["hidden"]),
            n_jobs=jobs,
            on_trial=show,
            checkpoint=checkpoint,
            init=network_options["init"],
            **settings | varied,
        )
    if not result.trials:
        raise KeyboardInterrupt
    kept = result.best or result[-1]
    model.network = kept.network
    settings |= {name: value for name, value in kept.settings.items() if name != "hidden"}
    return conclude(problem, model, settings, kept.history, training, None)._replace(sweep=result)
