"""Ctrl-C ends a command with status 130 and no traceback, whenever it comes."""

import os
import signal
import sys

INTERRUPTED = 130


def handle_if_a_command() -> None:
    """A program that imports Plainview keeps its own handling."""
    as_module = sys.argv[:1] == ["-m"] and any(word.removeprefix("-m").startswith("studies.") for word in sys.orig_argv)
    as_script = any(os.path.basename(word) in ("plainview", "plainview.exe") for word in sys.argv[:1])  # noqa: PTH119
    if (as_module or as_script) and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)


def _interrupt(*_: object) -> None:
    """The exception lets scratch files be removed. A library that is being imported may turn it into an error of its
    own, or swallow it, so from now on any that goes uncaught just ends the command.
    """
    sys.excepthook = sys.unraisablehook = _end
    raise KeyboardInterrupt


def _end(*_: object) -> None:
    os._exit(INTERRUPTED)
