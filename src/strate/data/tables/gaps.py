"""The words that people and programs write where a value is missing."""

_ALWAYS = {
    *("", "?", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "(null)", "\\n", "#n/a", "#na"),
    *("#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!"),
}
# Among categories these can be answers in their own right.
_AMONG_NUMBERS = _ALWAYS | {
    *("none", "nil", "missing", "unknown", "undefined", "not available", "nd", "n.d.", "n/d"),
    *("-", "--", "---", "–", "—", ".", "..", "...", "*", "??"),
    *("inf", "+inf", "-inf", "infinity", "-infinity"),
}


def is_gap(text: str) -> bool:
    return text.strip().casefold() in _ALWAYS


def may_be_gap(text: str) -> bool:
    return text.strip().casefold() in _AMONG_NUMBERS
