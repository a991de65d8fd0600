import subprocess
import sys

EVERY_HELP = """
import contextlib, sys
from strate.cli import app, main
for name in [each.callback.__name__ for each in app.registered_commands]:
    with contextlib.suppress(SystemExit):
        main([name, "--help"])
print(*sys.modules, file=sys.stderr)
"""


def test_no_subcommands_help_imports_anything_heavy():
    done = subprocess.run([sys.executable, "-c", EVERY_HELP], capture_output=True, text=True)
    modules = set(done.stderr.split())
    assert "typer" in modules
    assert done.stdout.count("Usage:") >= 8
    assert not modules & {"numba", "sklearn", "scipy", "matplotlib", "duckdb"}
