"""The wheel's `symdim` command. It lies outside the package, whose import would take longer than
most commands do."""

import os
import signal
import sys


def main() -> None:
    """Becomes the native command."""
    for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(os.path.join(os.path.dirname(__file__), "symdim", "_command"), sys.argv)
