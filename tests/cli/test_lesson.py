import shlex
from pathlib import Path

import pytest

from strate.cli import lesson as command
from strate.lessons import LESSONS
from strate.training.loop import Run


def test_without_a_name_it_lists_the_lessons(run):
    assert [line.split()[0] for line in run("lesson").out.splitlines()[:11]] == list(LESSONS)
    assert [each["name"] for each in run("lesson --json").json["lessons"]] == list(LESSONS)


def test_figures_stand_beside_the_published_ones(run):
    lines = [" ".join(line.split()) for line in run("lesson perceptron").out.splitlines()]
    assert "XOR: corrections in 1,000 epochs 3,998 3,998 agrees" in lines
    figures = {each["name"]: each for each in run("lesson xor --json").json["figures"]}
    late = figures["Loss at 10,000 updates"]
    assert (round(late["computed"], 6), late["published"]) == (0.001861, 0.0019)
    assert figures["Loss at 0 updates"]["published"] is None


def test_all_writes_a_page_for_each_and_their_contents(run, monkeypatch):
    monkeypatch.setattr(command, "LESSONS", {x: LESSONS[x] for x in ("backprop", "stacking")})
    result = run("lesson all --out new/pages --data images --json").json
    pages = sorted(path.name for path in Path("new/pages").iterdir())
    assert pages == ["backprop.html", "index.html", "stacking.html"]
    assert 'href="stacking.html"' in Path(result["page"]).read_text("utf-8")
    assert "'images': 90 images, and 30 to test. This is not MNIST" in result["notes"][0]


def test_stacking_on_mnist_is_within_half_a_point_of_the_course(run, shared_data):
    result = run(f"lesson stacking --json --data {shlex.quote(str(shared_data / 'mnist'))}").json
    computed = [figure["computed"] for figure in result["figures"]]
    assert computed[:4] == [101_770, 7_850, 93_920, "NaN in epoch 1"]
    course = [0.9237, 0.9256, 0.9244, 0.9240, 0.9212, 0.9193]
    assert computed[4:10] == pytest.approx(course, abs=0.005)
    points, errors, rank, change, with_relu = computed[10:]
    assert 0 <= errors == round(100 * points) <= 63
    assert rank == 10
    assert change < 1e-4
    assert with_relu > 0.975
    assert [figure["agrees"] for figure in result["figures"]] == [True] * 13 + [None] * 2


def test_ctrl_c_prints_no_figure_from_a_cut_training(run, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Run, "run_epoch", interrupt)
    assert run("lesson backprop")[:2] == (130, "")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("lesson xro", "no lesson 'xro'. Choose perceptron, xor"),
        ("lesson --out pages", "Name a lesson"),
        ("lesson xor --data images", "--data is for the stacking lesson"),
        ("lesson all --data nowhere", "nowhere"),
        ("lesson stacking --data blobs.npz", "like MNIST's"),
        ("lesson xor --out blobs.npz", "blobs.npz"),
    ],
)
def test_a_mistake_is_named_before_any_lesson_runs(run, line, message):
    status, out, err = run(line)
    assert (status, out) == (2, "")
    assert message in err
