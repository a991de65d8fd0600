import pytest


@pytest.fixture
def many_cores(monkeypatch):
    """Split even tiny problems between as many threads as are asked for."""
    monkeypatch.setattr("strate.engine.pace.WORK_PER_PART", 1)
    monkeypatch.setattr("strate.engine.threads._cores", lambda: 8)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(8), raising=False)


@pytest.fixture
def any_cpu_has_bfloat16(monkeypatch):
    monkeypatch.setattr("strate.engine.trainer.has_bfloat16", lambda: True)
