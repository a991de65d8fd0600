"""The course's results, computed live with the library's public names alone."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from strate.lessons.lesson import Lesson

#: In reading order, with the question that each answers.
LESSONS = {
    "perceptron": "When does Rosenblatt's rule stop, and how soon?",
    "xor": "Why can no line draw XOR, and how do two hidden units learn it?",
    "activations": "What does an activation do to the signal and to the gradient?",
    "backprop": "What does backpropagation compute, number by number?",
    "gradient-check": "How do you know that a gradient is right?",
    "plateau": "Why does one start in twelve fail to learn XOR?",
    "initialisation": "Why must weights start random, and how large?",
    "vanishing-gradient": "Why do deep sigmoid networks not learn, and what cures them?",
    "approximation": "How can one hidden layer draw any curve?",
    "regularisation": "What keeps a network from learning its examples by heart?",
    "stacking": "What do layers add when there is no activation between them?",
}


def lesson_class(name: str) -> "type[Lesson]":
    """The lesson of that name. Making an instance computes it."""
    module = import_module(f"{__name__}.{name.replace('-', '_')}")
    found: type[Lesson] = getattr(module, name.title().replace("-", "") + "Lesson")
    return found
