"""Finding out, as a program runs, whether its helpers help.

When rounds are short, what passes between two cores can cost more than the second core brings.
That depends on where the system has put them, which changes. The result is the same either way,
so a program keeps to the faster way and now and then tries the other.
"""

import math

#: With fewer rounds in a call than this, they are so long that sharing them always pays.
FEWEST_ROUNDS = 64
#: The lengths of a trial, of the stretch that follows a change, and of the others, in calls.
TRIAL, SHORT_STRETCH, STRETCH = 1 / 24, 1 / 2, 4
#: The other way must take at most this share of the time.
MARGIN = 0.9


class Teamwork:
    def __init__(self, rounds_per_call: int, *, in_doubt: bool) -> None:
        self.alone = False
        self._rounds_per_call = rounds_per_call
        self._usual_pace: float | None = None
        self._begin(SHORT_STRETCH if in_doubt and rounds_per_call >= FEWEST_ROUNDS else math.inf)

    def next_rounds(self) -> int:
        return math.ceil(min(self._rounds_per_call, self._length - self._rounds))

    def record(self, rounds: int, seconds: float) -> None:
        self._rounds += rounds
        self._seconds += seconds
        if self._rounds < self._length:
            return
        pace, usual = self._seconds / self._rounds, self._usual_pace
        self._usual_pace = pace if usual is None else None
        if usual is not None and pace < MARGIN * usual:
            self._begin(SHORT_STRETCH)
        else:
            self.alone = not self.alone
            self._begin(TRIAL if usual is None else STRETCH)

    def _begin(self, calls: float) -> None:
        self._length, self._rounds, self._seconds = calls * self._rounds_per_call, 0, 0.0
