from xml.etree import ElementTree

import strate
from strate.display import Table


def cells(thing):
    rows = ElementTree.fromstring(thing._repr_html_()).iter("tr")
    return [[cell.text for cell in row] for row in rows]


def test_numbers_align_right_and_text_left():
    table = Table(["name", "n"], [["a", "1,000"], ["\x1b", "–"]], "Title")
    assert table.as_text() == "Title\n  name      n\n  a     1,000\n  \\x1b      –"


def test_a_network_in_a_notebook():
    assert cells(strate.Network([784, 100, 10]))[1] == ["1", "784", "100", "relu", "78,500"]


def test_a_long_history_shows_its_ends_and_its_best_epoch():
    history = strate.History(loss=[1.0] * 1_000, validation_loss=[2.0] * 999, best_epoch=37)
    epochs = [row[0] for row in cells(history)]
    assert (epochs[:4], epochs[-1], len(epochs)) == (["epoch", "1", "37", "100"], "1,000", 13)
    assert cells(strate.History()) == [["epoch"]]


def test_a_finding_in_a_notebook():
    assert cells(strate.Finding("code", "<a>", "b & c"))[1] == ["code", "<a>", "b & c"]
