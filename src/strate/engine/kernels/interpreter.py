"""Running a program on several threads, none of which the others have to wait for.

A program is a list of phases, each cut into parts that can run side by side. Each part has two
shared words, which count the phases claimed and the phases finished since the program was made.
A thread takes its own part, whose data is in its cache,
and then any that no one has claimed. So a thread that wakes late, or loses its core to another
process, costs only its help.
"""

from strate.arrays import CACHE_LINE
from strate.engine.kernels.common import Block, Round, new_block
from strate.engine.language.functions import inline, kernel
from strate.engine.language.pointers import Doubles, Integers
from strate.engine.language.primitives import (
    call,
    drain,
    float_mode,
    in_array,
    observe,
    pause,
    publish,
    replace,
    set_float_mode,
    yield_core,
)
from strate.engine.language.structs import struct
from strate.engine.language.target import FLUSH_DENORMALS

#: Shared words lie this far apart, since CPUs fetch cache lines in pairs.
SPACING = 2 * CACHE_LINE // 8
# Waits, in turns of a loop. A pause takes tens of nanoseconds, and a yield hundreds.
GRACE, SPINS, LINGER, FOR_EVER = 150, 400, 1000, -1


@struct
class Portion:
    index: int
    count: int


@inline
def share_of_rows(rows: int, portion: Portion) -> tuple[int, int]:
    """The first row and how many. Rows go in pairs, which tiles cover without a single row."""
    if portion.count == 1:
        return 0, rows
    pairs = (rows + 1) // 2
    first = pairs * portion.index // portion.count * 2
    return first, min(pairs * (portion.index + 1) // portion.count * 2, rows) - first


@struct
class Instruction:
    kernel: int
    operands: int
    share: Block
    #: The examples that the stage sees as its round: all, or a half.
    of_round: Portion
    #: Unless its count is zero, the share's rows are this portion of those.
    of_rows: Portion
    only_closing: bool


instruction_at = in_array(Instruction)


@struct
class Epoch:
    order: Integers = 0
    count: int = 0
    batch_size: int = 0
    chunk: int = 0
    first_phase: int = 0
    first_update: int = 0
    #: For each batch, its rate, scale and penalty.
    schedule: Doubles = 0
    streams: bool = False


@struct
class Machine:
    instructions: int
    #: Where the instructions of each part of each phase begin.
    entries: Integers
    n_phases: int
    n_parts: int
    #: Each part's phases finished, each part's phases claimed, and the phase at which to stop.
    #: The very last word, if set, sends the helpers away.
    words: Integers
    epoch: Epoch


machine_at = in_array(Machine)


@inline
def run_part(machine: Machine, round: Round, phase: int, part: int) -> None:
    epoch = machine.epoch
    number, step_number = divmod(phase - epoch.first_phase, machine.n_phases)
    batch, chunk = divmod(number, (epoch.batch_size + epoch.chunk - 1) // epoch.chunk)
    position = batch * epoch.batch_size + chunk * epoch.chunk
    remaining = min((batch + 1) * epoch.batch_size, epoch.count) - position
    rows, schedule = min(remaining, epoch.chunk), epoch.schedule + 3 * batch
    round.opens_batch, round.closes_batch = chunk == 0, remaining <= epoch.chunk
    round.batch, round.update, round.clipping = batch, epoch.first_update + batch, 1.0
    round.rate, round.scale, round.penalty = schedule[0], schedule[1], schedule[2]
    round.streams = epoch.streams

    entry = machine.entries + (step_number * machine.n_parts + part)
    for index in range(entry[0], entry[1]):
        step = instruction_at(machine, machine.instructions, index)
        if step.only_closing and not round.closes_batch:
            continue
        skipped, round.rows = share_of_rows(rows, step.of_round)
        round.position, round.offset = position + skipped, chunk * epoch.chunk + skipped
        round.order = epoch.order + round.position
        round.to_next, round.remaining = rows, epoch.count - round.position - rows
        share = new_block(step)
        share.row, share.rows = step.share.row, step.share.rows
        share.column, share.columns = step.share.column, step.share.columns
        if step.of_rows.count:
            share.row, share.rows = share_of_rows(round.rows, step.of_rows)
        call(step.kernel, (step.operands, round, share))
    drain()


@inline
def wait_for(word: Integers, value: int, turns: int) -> bool:
    """Wait until the word reaches `value`, for at most `turns`."""
    turn = 0
    while observe(word) < value:
        if turn == turns:
            return False
        turn += 1
        if turn < SPINS:
            pause()
        else:
            yield_core()
    return True


@struct
class Member:
    """A thread's place in the team. Member 0 runs so many rounds; the others help it."""

    machine: int
    number: int
    n_rounds: int
    opens_epoch: bool
    round: Round


@kernel
def interpret(me: Member) -> None:
    machine, round, member = machine_at(me, me.machine, 0), me.round, me.number
    n_parts, finished = machine.n_parts, machine.words
    claimed, stop_word = finished + n_parts * SPACING, finished + 2 * n_parts * SPACING
    if member == 0:
        if me.opens_epoch:
            machine.epoch.first_phase = finished[0]
        publish(stop_word, finished[0] + me.n_rounds * machine.n_phases)
    callers_mode = float_mode()
    set_float_mode(callers_mode | FLUSH_DENORMALS)  # Adam's moments decay into them
    phase, grace = 0, 0
    while True:
        phase = max(phase, observe(finished + member * SPACING))
        for part in range(n_parts):
            wait_for(finished + part * SPACING, phase, FOR_EVER)
        dismissed = member and observe(stop_word + (SPACING - 1))
        if dismissed or not wait_for(stop_word, phase + 1, LINGER if member else 0):
            break
        for turn in range(n_parts):
            part = member + turn if member + turn < n_parts else member + turn - n_parts
            # Even looking at another's claim would cost it a trip between caches next time.
            if turn and wait_for(finished + part * SPACING, phase + 1, grace):
                grace = GRACE
            elif replace(claimed + part * SPACING, phase, phase + 1):
                run_part(machine, round, phase, part)
                publish(finished + part * SPACING, phase + 1)
                grace = 0 if turn else grace  # its owner is away: do not wait for it next time
            else:
                grace = GRACE
        phase += 1
    set_float_mode(callers_mode)
