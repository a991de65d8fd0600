"""Tasks that start a new Python process."""

import subprocess
import sys


def python(*arguments: object) -> str:
    """What the process printed. Its warnings are shown only if it fails."""
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout
