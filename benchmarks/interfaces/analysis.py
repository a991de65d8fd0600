"""Looking into a trained network, and a page about it. No peer does the same work."""

from benchmarks.contest import Job, Task
from benchmarks.interfaces.inputs import N_CLASSES, SHAPES, arrays, kind_and_size, sized

JOBS = {
    name: Job(("Strate",))
    for name in sized("diagnose", "check-gradients", "gradient-flow", "report")
}


def prepare(name: str, library: str, cores: int) -> Task:
    import strate

    kind, size = kind_and_size(name)
    X, y, _ = arrays(SHAPES[size])
    network = strate.Network([X.shape[1], *SHAPES[size].hidden, N_CLASSES], output="softmax")
    history = strate.train(network, X, y, epochs=5)

    def report():
        from strate.reports import Page

        page = Page("A run")
        strate.plots.loss_curves(history, ax=page.plot("Loss"))
        strate.plots.confusion_matrix(y, network.predict(X), ax=page.plot("Mistakes"))
        strate.plots.hidden_space(network, X, y, ax=page.plot("Last hidden layer"))
        flow = strate.gradient_flow(network, X, y)
        strate.plots.gradient_by_layer(flow, ax=page.plot("Gradient"))
        return page.html()

    return {
        "diagnose": lambda: strate.diagnose(network, X, y, history=history),
        "check-gradients": lambda: strate.check_gradients(network, X, y),
        "gradient-flow": lambda: strate.gradient_flow(network, X, y),
        "report": report,
    }[kind]
