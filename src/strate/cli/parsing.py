"""Flags whose text needs more reading than a number or a name."""

import re
from typing import Any

from strate.errors import SettingError

_KEYWORD = re.compile(r"^([a-z]\w*)(?= must | has no effect)|\b([a-z]\w*)=(?:True|'?([\w.]*\w)'?)")


def in_flags(message: str) -> str:
    """A message about Python's options, such as `layer_norm=True`, in the command's spelling."""

    def flag(match: re.Match[str]) -> str:
        return f"--{(match[1] or match[2]).replace('_', '-')} {match[3] or ''}".rstrip()

    return _KEYWORD.sub(flag, message)


def parse_widths(text: str) -> list[int]:
    if text.strip().lower() in ("", "0", "none"):
        return []
    return [
        _count(width, "--hidden takes widths such as 128,64, or none") for width in text.split(",")
    ]


def parse_numbers(name: str, text: str, *, whole: bool = False) -> list[Any]:
    try:
        numbers = [int(each) if whole else float(each) for each in text.split(",")]
    except ValueError:
        numbers = []
    if not numbers or min(numbers) < 0:
        kind = "whole numbers, such as 0,1,2" if whole else "numbers, such as 0.1,0.01"
        raise SettingError(f"{name} must list {kind}, none below 0; got {text!r}.")
    return numbers


def parse_batch_size(text: str | None) -> dict[str, Any]:
    if text is None:
        return {}
    rule = "--batch-size takes a number of rows, or full"
    return {"batch_size": None if text == "full" else _count(text, rule)}


def parse_schedule(text: str | None) -> dict[str, Any]:
    return {} if text is None else {"schedule": None if text in ("constant", "none") else text}


def _count(text: str, rule: str) -> int:
    if not text.strip().isdecimal() or len(text) > 18 or int(text) < 1:
        raise SettingError(f"{rule}; got {text!r}.")
    return int(text)
