"""Risk-adjusted regression of search decisions, after Grossman, Nyarko and Goel."""

from typing import TYPE_CHECKING, Any

from studies.risk_adjusted.options import Options

if TYPE_CHECKING:
    from studies._shared.runner import Run


def run(**options: Any) -> Run:
    """Run the study and write its folder. Takes the command's options, with underscores for hyphens."""
    from studies._shared.runner import run_study  # here, so that --help imports nothing heavy

    return run_study("risk_adjusted", Options.resolve(None, options))
