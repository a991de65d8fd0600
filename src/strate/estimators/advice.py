"""`diagnose` advises in the options of `strate.train`. This says the same in an MLP's arguments."""

import re

_SENTENCE_END = re.compile(r"(?<=\.) ")
_OPTION = re.compile(r"\b(\w+)=('\w+'|[\w.+-]*\w)")
#: A sentence that names any other option is left out: the estimators have nothing like it.
_ARGUMENTS = {
    "activation": "activation={value}",
    "epochs": "max_iter={value}",
    "l2": "alpha={value}",
    "learning_rate": "learning_rate_init={value}",
    "patience": "early_stopping=True",
    "schedule": "learning_rate='constant'",
}
_PHRASES = {"another seed": "another random_state"}
# L-BFGS finds its own step.
_LBFGS_PHRASES = {f"a {size} learning rate": "solver='adam'" for size in ("smaller", "larger")}
_STANDARDISE = ("Standardise the inputs", "Standardise the targets")


def in_arguments(advice: str, solver: str, batch_size: int) -> str:
    """Empty if none of the advice can be followed with an estimator."""

    def argument(option: re.Match[str]) -> str:
        name, value = option.groups()
        if name == "l2":
            value = f"{2 * batch_size * float(value):.2g}"
        return _ARGUMENTS[name].format(value=value)

    sentences: list[str] = []
    for sentence in _SENTENCE_END.split(advice):
        if any(name not in _ARGUMENTS for name, _ in _OPTION.findall(sentence)):
            continue
        sentence = _OPTION.sub(argument, sentence)
        for theirs, ours in (_PHRASES | (_LBFGS_PHRASES if solver == "lbfgs" else {})).items():
            sentence = sentence.replace(theirs, ours)
        for opening in filter(sentence.startswith, _STANDARDISE):
            sentence = f"{opening}, with standardize=True."
        if not sentences and sentence.startswith("Or "):
            sentence = sentence[3].upper() + sentence[4:]
        sentences.append(sentence)
    return " ".join(sentences)
