"""Respect in the language of officers, after Voigt and others."""

from typing import TYPE_CHECKING, Any

from studies.respect.options import Options

if TYPE_CHECKING:
    from studies._shared.runner import Run


def run(**options: Any) -> Run:
    """Run the study and write its folder. Takes the command's options, with underscores for hyphens."""
    from studies._shared.runner import run_study  # here, so that --help imports nothing heavy

    return run_study("respect", Options.resolve(None, options))
