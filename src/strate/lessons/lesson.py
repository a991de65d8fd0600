"""What every lesson has, and its page."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from textwrap import dedent
from typing import ClassVar

from strate.lessons import LESSONS
from strate.lessons.figures import Figure, figure_table, tally
from strate.reports import Page


class Lesson(ABC):
    """The constructor runs the experiments. Nothing is drawn until a page is asked for."""

    title: ClassVar[str]
    #: A few lines of Python that redo the main result.
    code: ClassVar[str]
    #: What a reader must know before the figures, such as where the data came from.
    note = ""

    @abstractmethod
    def figures(self) -> list[Figure]: ...

    @abstractmethod
    def explain(self, page: Page) -> None: ...

    def page(self, question: str) -> Page:
        page, figures = Page(self.title, question), self.figures()
        if any(figure.agrees is False for figure in figures):
            page.notice("Some figures differ from the course's", tally(figures), tone="warning")
        if self.note:
            page.notice("About the data", self.note)
        self.explain(page)
        page.heading("Redo it")
        page.code(dedent(self.code))
        page.heading("The figures")
        page.text(f"Computed when this page was made. {tally(figures)}")
        page.table(figure_table(figures))
        return page


def contents(lessons: Mapping[str, Lesson]) -> Page:
    page = Page("Lessons on neural networks", "From the perceptron to deep networks, with Strate")
    for number, (name, lesson) in enumerate(lessons.items(), 1):
        page.link(f"{number}. {lesson.title}.", f"{name}.html", LESSONS[name])
    page.text(tally([figure for lesson in lessons.values() for figure in lesson.figures()]))
    return page
