"""The command, and what it prints."""

from importlib import import_module

import typer

from studies._shared.command import options_command
from studies.verify.options import Options

_SHOWN = 20


def _act(options: Options) -> None:
    with import_module("studies._shared.terminal").progress_on_stderr() as progress:
        verdict = import_module("studies.verify.verdict").verify(options, progress)
    headings = {"Differs": verdict.differences, "Unchecked": verdict.unchecked, "Note": verdict.notes}
    for heading, lines in headings.items():
        for line in [*lines[:_SHOWN], *[f"and {len(lines) - _SHOWN:,} more"] * (len(lines) > _SHOWN)]:
            # The text may be someone else's, so it must not steer the terminal.
            print(f"{heading}: {''.join(c if c.isprintable() else ascii(c)[1:-1] for c in line)}")
    print(verdict.conclusion)
    raise typer.Exit(verdict.status)


command = options_command(Options, _act, argument="folder")
