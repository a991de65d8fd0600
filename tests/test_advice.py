"""Every phrase in the diagnosis's source, as the estimators and the command reword it."""

import ast
import re
from pathlib import Path

import pytest
from typer.main import get_command

from strate import MLPRegressor
from strate.analysis import diagnosis
from strate.cli import app
from strate.cli.parsing import in_flags
from strate.estimators.advice import in_arguments
from strate.estimators.parameters import check_parameters


def is_docstring(node):
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def phrases(node):
    """The strings under a node, but for errors and docstrings, with 3 for each value filled in."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "3" for part in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif not isinstance(node, ast.Raise) and not is_docstring(node):
        for child in ast.iter_child_nodes(node):
            yield from phrases(child)


@pytest.fixture(scope="module")
def advice():
    sources = Path(diagnosis.__file__).parent.glob("*.py")
    found = {each for path in sources for each in phrases(ast.parse(path.read_text("utf-8")))}
    assert sum("=" in each for each in found) >= 15
    return sorted(found)


@pytest.mark.parametrize("solver", ["adam", "lbfgs"])
def test_an_estimator_accepts_every_argument_that_it_advises(advice, solver):
    for phrase in advice:
        reworded = in_arguments(phrase, solver, 200)
        for name, value in re.findall(r"(\w+)=([^\s,:]+)", reworded):
            check_parameters(MLPRegressor(**{name: ast.literal_eval(value.rstrip("."))}))
        assert not re.search(r"\bseed\b|^Or ", reworded)
        assert not reworded.startswith("Standardise") or "standardize=True" in reworded
        assert solver != "lbfgs" or not re.search(r"er learning rate", reworded)


def test_the_command_has_every_flag_that_it_advises(advice):
    flags = {flag for each in get_command(app).commands["train"].params for flag in each.opts}
    for phrase in advice:
        assert "=" not in in_flags(phrase)
        assert set(re.findall(r"--[\w-]+", in_flags(phrase))) <= flags


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("Weaken the penalty, with l2=1e-05.", "Weaken the penalty, with alpha=0.004."),
        ("Try learning_rate=0.003. Or bound it with clip_norm=1.", "Try learning_rate_init=0.003."),
        ("Try init='he_normal'. Or try epochs=40.", "Try max_iter=40."),
        ("Try an_option_to_come=2.", ""),
    ],
)
def test_values_are_converted_and_foreign_options_left_out(given, expected):
    assert in_arguments(given, "adam", 200) == expected
