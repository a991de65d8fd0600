"""`strate lesson` in a new process: the figures of one, and the pages of all."""

from benchmarks.contest import Job, Task
from benchmarks.interfaces.inputs import scratch_folder
from benchmarks.interfaces.processes import python

JOBS = {"lesson-xor": Job(("Strate",)), "lesson-all": Job(("Strate",))}


def prepare(name: str, library: str, cores: int) -> Task:
    arguments = ["all", "--out", scratch_folder()] if name == "lesson-all" else ["xor"]
    return lambda: python("-m", "strate", "lesson", *arguments)
