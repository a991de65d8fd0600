"""Finding out, as a program runs, whether its cores are near each other or far apart.

That depends on where the system has put them, which changes. Far apart, short rounds are quicker
on one core alone, and replicas do better to pass their gradients through main memory. The result
is the same either way, so a program keeps to the faster way and now and then tries the other.
"""

import math

#: With fewer rounds in a call than this, they are so long that sharing them always pays.
FEWEST_ROUNDS = 64
#: A trial is this share of a call, and at least so many rounds.
TRIAL, SHORTEST_TRIAL = 1 / 24, 3
#: The lengths of the stretch that follows a start or a change, and of the others, in trials.
SHORT_STRETCH, STRETCH = 4, 96
#: The other way must take at most this share of the time.
MARGIN = 0.93


class Teamwork:
    def __init__(self, rounds_per_call: int, *, in_doubt: bool) -> None:
        #: Whether to work in the way that suits cores far apart.
        self.far = False
        self._rounds_per_call = rounds_per_call
        self._trial = max(SHORTEST_TRIAL, TRIAL * rounds_per_call) if in_doubt else math.inf
        self._usual_pace: float | None = None
        self.start_again()

    def start_again(self) -> None:
        """After a rest, the cores may be anywhere."""
        if self._usual_pace is not None:  # in the middle of a trial
            self.far, self._usual_pace = not self.far, None
        self._begin(SHORT_STRETCH)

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
            self.far = not self.far
            self._begin(1 if usual is None else STRETCH)

    def _begin(self, trials: float) -> None:
        self._length, self._rounds, self._seconds = trials * self._trial, 0, 0.0
