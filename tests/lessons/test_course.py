"""The course's figures are written out again here, apart from the lessons' own column."""

import ast
import math
from functools import cache
from pathlib import Path
from textwrap import dedent

import pytest

import strate
from strate.lessons import LESSONS, lesson_class
from strate.lessons.figures import Figure, exactly, figure_table, printed, tally

#: Each lesson's figures that have a published value, in order, to the digits printed.
PUBLISHED = {
    "perceptron": "1 11 51.000000 3 3 4.000 0 -1 0 0 -1 0 3998",
    "xor": "1 4 XOR 0.056 4 3 0.693147 0.0019 0.0009 0.0046 0.9966 0.9966 0.0048 "
    "8.25 8.25 -3.80 0.461",
    "activations": "0.00000000000000 0.25000000",
    "backprop": "9 79510 159020",
    "gradient-check": "",
    "plateau": "11 9 0.0012 0.9986 0.4996 0.5007 694.6",
    "initialisation": "0",
    "vanishing-gradient": "0.0000016 0.0000022 0.0000012 0.374 1.517",
    "approximation": "",
    "regularisation": "13.08 13.08 0.08 0.92",
    "stacking": "101770 7850 93920",
}
#: From a separate NumPy run of the same protocols.
INDEPENDENT = [
    ("xor", "Loss at 0 updates", "0.693847"),
    ("xor", "Loss at 200 updates", "0.667753"),
    ("xor", "Loss at 1,000 updates", "0.045895"),
    ("xor", "Loss at 5,000 updates", "0.004030"),
    ("xor", "Parallel lines: loss", "0.05606"),
    ("gradient-check", "Largest error at h = 0.1", "0.000018"),
    ("gradient-check", "Power of h, from 0.1 to 0.001", "2.00"),
    ("plateau", "Seed 9: loss", "0.347781"),
    ("plateau", "Seed 9: norm of the gradient", "0.00052"),
    ("plateau", "Halfway between the two: loss", "2.7994"),
    ("vanishing-gradient", "|δ1|/|δ10|, relu, seed 2", "3.359"),
    ("regularisation", "λ = 0: norm at 5,000", "22.55"),
    ("regularisation", "λ = 0: norm at 50,000", "29.20"),
    ("regularisation", "λ = 0.01: output for (0, 1)", "0.5000"),
]


@cache
def lesson(name):
    return lesson_class(name)()


@cache
def computed(name):
    return {figure.name: figure.computed for figure in lesson(name).figures()}


def like(value, text):
    return value if isinstance(value, str) else f"{value + 0:.{len(text.partition('.')[2])}f}"


@pytest.mark.parametrize("name", LESSONS)
def test_every_published_figure_is_reproduced(name):
    figures, expected = [x for x in lesson(name).figures() if x.published], PUBLISHED[name].split()
    assert [like(x.computed, text) for x, text in zip(figures, expected, strict=True)] == expected
    assert all(figure.agrees for figure in figures)


@pytest.mark.parametrize(("name", "figure", "expected"), INDEPENDENT)
def test_other_figures_match_an_independent_run(name, figure, expected):
    assert like(computed(name)[figure], expected) == expected


def test_the_bumps_miss_by_the_rise_over_half_a_cell():
    expected = [math.sin(math.pi / n) for n in (10, 20, 40, 80)]
    assert list(computed("approximation").values()) == pytest.approx(expected, rel=1e-3)


def test_what_the_pages_say_in_words_is_so():
    mail = lesson("perceptron")
    assert (mail.on_mail.converged_, mail.on_tidy_mail.converged_) == (False, True)
    assert [gate.name for *_, gate in lesson("xor").units] == ["OR", "NAND", "AND"]
    dead = [count for count, _ in lesson("activations").deaths.values()]
    assert dead[0] < dead[1] <= dead[2]
    assert lesson("gradient-check").wrong.wrong.tolist() == [True, False]
    assert lesson("plateau").failed == [9]
    assert lesson("plateau").here == pytest.approx(lesson("plateau").there, rel=1e-12)
    start = computed("initialisation")
    assert start["All-zero start: norm of the gradient"] == 0
    assert start["Equal start: gap between the trained units"] == 0
    assert list(start.values())[-3:] == pytest.approx([4, 1, 0.5], rel=0.1)
    uncured, *cured = [x for name, x in computed("regularisation").items() if "test error" in name]
    assert max(cured) < uncured


def test_without_mnist_stacking_says_so_and_compares_no_accuracy():
    assert "8×8 digits" in lesson("stacking").note
    assert "not MNIST" in lesson("stacking").note
    assert computed("stacking")["Largest change in a probability on collapsing"] < 1e-4


@pytest.mark.parametrize("name", LESSONS)
def test_the_page_has_plots_and_its_code_runs(name, capsys):
    html = lesson(name).page(LESSONS[name]).html()
    assert "<img" in html
    assert "DIFFERS" not in html
    exec(dedent(lesson(name).code), {})
    assert capsys.readouterr().out


def test_a_figure_that_misses_its_last_digit_is_shown_to_differ():
    figures = [Figure("a", x, printed("−3.80")) for x in (-3.804, -3.806, math.nan, "NaN")]
    figures += [Figure("b", 1e-300, exactly(0)), Figure("c", 1)]
    assert [figure.agrees for figure in figures] == [True, False, False, False, False, None]
    assert figure_table(figures).as_text().count("DIFFERS") == 4
    assert tally(figures).endswith("1 of 5.")


def test_lessons_use_only_public_names():
    for source in (Path(strate.__file__).parent / "lessons").glob("*.py"):
        for node in ast.walk(ast.parse(source.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("strate."):
                assert node.module == "strate.reports" or node.module.startswith("strate.lessons")
            if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "strate":
                assert node.attr in strate.__all__
