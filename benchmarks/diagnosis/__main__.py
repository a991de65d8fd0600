"""Run the labelled set, and print how each fault fared."""

import argparse
from collections import Counter, defaultdict

from benchmarks.diagnosis.advice import mend
from benchmarks.diagnosis.cases import cases
from benchmarks.diagnosis.runs import is_sound, reference, run
from strate.display import Table

COLUMNS = ("runs", "right", "right without history", "score rose", "mended", "set aside")


def judge(case):
    """Counts for `COLUMNS`. A recipe that did not give the kind of run intended is set aside."""
    outcome = run(case.data, case.seed, **case.options)
    if is_sound(outcome, case) != (case.fault is None):
        return outcome, {"set aside": 1}

    def right(findings):
        return case.fault in [each.code for each in findings] if case.fault else not findings

    after = mend(case, outcome) if case.fault else outcome
    cured = after.score > outcome.score, bool(case.fault) and is_sound(after, case)
    counts = 1, right(outcome.findings), right(outcome.findings_without_history)
    return outcome, dict(zip(COLUMNS, (*counts, *cured, 0), strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", nargs=2, type=int, default=(200, 220), metavar=("FROM", "TO"))
    parser.add_argument("--verbose", action="store_true", help="show each run that went wrong")
    arguments = parser.parse_args()
    totals = defaultdict(Counter)
    for case in (case for seed in range(*arguments.seeds) for case in cases(seed)):
        outcome, counts = judge(case)
        for label in (case.fault, "all faults") if case.fault else ("healthy",):
            totals[label].update({name: int(count) for name, count in counts.items()})
        fine = counts.get("right") and (not case.fault or counts["mended"])
        if arguments.verbose and "runs" in counts and not fine:
            scores = f"score {outcome.score:.2f} of {reference(case):.2f}"
            print("UNMENDED" if counts["right"] else "WRONG", *case, scores)
            print("".join(f"    {finding}\n" for finding in outcome.findings), end="")
    labels = sorted(totals, key=lambda label: label in ("all faults", "healthy"))
    rows = [[label, *(str(totals[label][name]) for name in COLUMNS)] for label in labels]
    print(Table(("label", *COLUMNS), rows).as_text())


if __name__ == "__main__":
    main()
