"""A start from which descent stalls, and why the loss cannot be convex."""

import math

import numpy as np

import strate
from strate import plots
from strate.lessons.figures import Figure, Published, exactly, printed
from strate.lessons.lesson import Lesson
from strate.lessons.protocol import (
    POINT_NAMES,
    POINTS,
    XOR,
    XOR_CODE,
    accuracy,
    descend,
    norm,
    outputs,
    xor_start,
)
from strate.reports import Page

GOOD, STUCK = 0, 9


class PlateauLesson(Lesson):
    title = "Plateaus, and a loss that is not convex"
    code = f"""{XOR_CODE}
        good, stuck = start(0), start(9)
        for network in good, stuck:
            strate.train(network, X, y, epochs=5000, **descent)
            print(network.predict_proba(X).ravel())

        twin = strate.swap_units(good)
        print(strate.loss_along_line(good, twin, X, y, positions=[0, 0.5, 1]).losses)
    """

    def __init__(self) -> None:
        self.networks = [xor_start(seed) for seed in range(12)]
        self.losses = [descend(network, 5_000) for network in self.networks]
        self.failed = [
            seed for seed, network in enumerate(self.networks) if accuracy(network, POINTS, XOR) < 1
        ]
        self.slopes = {
            seed: norm(self.networks[seed].gradients(POINTS, XOR).parameters)
            for seed in (GOOD, STUCK)
        }
        good = self.networks[GOOD]
        self.line = strate.loss_along_line(
            good, strate.swap_units(good), POINTS, XOR, positions=np.arange(-25, 126) / 100
        )
        self.here, self.halfway, self.there = np.interp([0, 0.5, 1], *self.line)

    def figures(self) -> list[Figure]:
        stuck = self.networks[STUCK]
        return [
            Figure("Seeds from 0 to 11 that succeed", 12 - len(self.failed), exactly(11)),
            Figure("The first seed that is stuck", min(self.failed, default=math.nan), exactly(9)),
            *map(
                Figure,
                [f"Seed 9: output for {name}" for name in POINT_NAMES],
                outputs(stuck),
                map(printed, ("0.0012", "0.9986", "0.4996", "0.5007")),
            ),
            Figure("Seed 9: loss", stuck.loss(POINTS, XOR)),
            *(Figure(f"Seed {seed}: norm of the gradient", x) for seed, x in self.slopes.items()),
            Figure("Seed 0: loss", self.here),
            Figure("Seed 0 with its units swapped: loss", self.there),
            Figure("Halfway between the two: loss", self.halfway),
            Figure(
                "Halfway, as a multiple of the ends",
                self.halfway / self.here,
                Published(700, "nearly 700", 680, 700),
            ),
        ]

    def explain(self, page: Page) -> None:
        stuck = self.networks[STUCK]
        page.text(f"""
            The same 2-2-1 network, the same four points of XOR, the same 5,000 updates: only the
            random start changes. Of twelve seeds, {12 - len(self.failed)} succeed. Seed {STUCK} is
            sure of two points, and answers ½ for the other two, which its hidden layer no
            longer tells apart. Each of those costs ln 2, so the mean loss,
            {stuck.loss(POINTS, XOR):.4f}, is heading for ln(2)/2 = {math.log(2) / 2:.4f}.""")
        ax = page.plot("Twelve starts. One levels off at ln(2)/2.")
        ax.plot([], [], color="silver", label="the other seeds")
        for seed, losses in enumerate(self.losses):
            if seed in self.slopes:
                ax.semilogy(losses, linewidth=2, label=f"seed {seed}", zorder=3)
            else:
                ax.semilogy(losses, color="silver", linewidth=1)
        ax.set(xlabel="updates", ylabel="loss")
        ax.legend(frameon=False)
        ax = page.plot(f"Seed {STUCK}'s hidden layer puts (1, 0) and (1, 1) in the same corner.")
        plots.hidden_space(stuck, POINTS, XOR, ax=ax)
        for name, place, rise in zip(
            POINT_NAMES, strate.hidden_representation(stuck, POINTS), (0, 0, 8, -8), strict=True
        ):
            ax.annotate(name, place, (9, rise), textcoords="offset points", va="center")
        ax.set(xlim=(-0.1, 1.1), ylim=(-0.1, 1.1))
        page.text(f"""
            A small gradient does not give the plateau away. Its norm is {self.slopes[STUCK]:.5f}
            in the stuck run and {self.slopes[GOOD]:.5f} in the good one. What does is a loss that
            has stopped falling while it is still high. The remedies are another start, or more
            hidden units than the bare minimum.""")

        page.heading("Why the loss is not convex")
        page.text(f"""
            Swap the two hidden units of a trained network, each with its weights in and out. The
            function is the same, and so is the loss, {self.here:.4f}. With n hidden units, a
            solution has n! such copies.

            A convex loss would be no higher halfway between two copies than at either. But
            halfway, both units have the same weights, so they draw one line, and no line draws
            XOR. The loss there is {self.halfway:.4f}, or {self.halfway / self.here:.0f} times
            more. Nothing, then, promises that descent finds the lowest point: it depends on the
            start.""")
        ax = page.plot("A convex loss would stay under the dashed chord.", wide=True)
        ax.plot(*self.line)
        ax.plot([0, 1], [self.here, self.there], "o--")
        ax.set_xticks([0, 0.5, 1], ["trained network", "halfway", "units swapped"])
        ax.set(ylabel="loss")
