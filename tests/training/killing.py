"""Kills one training twenty times, lets it finish, and prints what it saw.

Each attempt is a fork of this process, which spares twenty imports.
"""

import json
import os
import signal
import time
from pathlib import Path

import numpy as np

import strate
from strate.training import checkpoint

RNG = np.random.default_rng(0)
X = RNG.normal(size=(3000, 8))
Y = (X[:, 0] * X[:, 1] > 0).astype(int)
OPTIONS = {"epochs": 300, "dropout": 0.1, "schedule": "cosine", "patience": 300, "threads": 1}


def train(**options):
    net = strate.Network([8, 32, 2])
    history = strate.train(net, X, Y, validation=(X[:99], Y[:99]), **OPTIONS, **options)
    return net.store.values.tobytes(), history


def victim(epoch, ready, *, in_a_write):
    def half_written(file):
        os.ftruncate(file, os.fstat(file).st_size // 2)
        os.write(ready, b".")
        signal.pause()

    def watch(history):
        if history.epochs >= epoch and in_a_write:
            os.fsync = half_written
        elif history.epochs >= epoch:
            os.write(ready, b".")

    train(checkpoint="run.checkpoint", callback=watch)
    os.write(ready, b".")
    signal.pause()


def main():
    whole, signals, drafts = train(), [], []
    checkpoint.FREE_SECONDS = np.inf  # a write after every epoch
    for attempt in range(20):
        waiting, ready = os.pipe()
        epoch = 10 * attempt + RNG.integers(1, 10)
        if not (child := os.fork()):
            victim(epoch, ready, in_a_write=attempt % 4 < 2)
        os.close(ready)
        os.read(waiting, 1)
        time.sleep(RNG.uniform(0, 0.004))
        os.kill(child, signal.SIGKILL)
        signals.append(os.WTERMSIG(os.waitpid(child, 0)[1]))
        drafts.append(len(list(Path().glob(".*"))))
    last = train(checkpoint="run.checkpoint")
    seen = {"signals": signals, "drafts": drafts, "resumed": last[1].resumed, "same": last == whole}
    print(json.dumps(seen))


if __name__ == "__main__":
    main()
