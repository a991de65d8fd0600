from itertools import product

import pytest

from strate import DataError, logic_gate


def test_every_gate_has_the_name_of_what_it_computes():
    spelt = {"AND": "x1 AND x2", "OR": "x1 OR x2", "NAND": "NOT x1*x2", "NOR": "NOT x1+x2"}
    spelt |= {"TRUE": "1", "FALSE": "0"}
    gates = [logic_gate(each[:2], each[2] - 0.5) for each in product(range(-2, 3), repeat=3)]
    assert len({gate.name for gate in gates}) == 14
    for name, table, _ in gates:
        formula = spelt.get(name, name).lower()
        corners = product((0, 1), repeat=2)
        assert table == tuple(bool(eval(formula, {"x1": a, "x2": b})) for a, b in corners)


def test_a_sum_of_zero_is_on_and_the_cuts_are_on_the_line():
    assert logic_gate([2, 1], -3) == ("AND", (0, 0, 0, 1), (1.5, 3))
    assert logic_gate([4, 0], -1).cuts == (0.25, None)
    with pytest.raises(DataError, match="two finite weights"):
        logic_gate([1, 1, 1], 0)
