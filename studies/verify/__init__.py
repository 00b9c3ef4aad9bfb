"""Rerun a finished run from its manifest, and compare every number."""

from typing import TYPE_CHECKING, Any

from studies.verify.options import Options

if TYPE_CHECKING:
    from studies.verify.verdict import Verdict


def run(folder: Any, **options: Any) -> Verdict:
    """Takes the command's options, with underscores for hyphens."""
    from studies.verify.verdict import verify  # here, so that --help imports nothing heavy

    return verify(Options.resolve(None, {"folder": folder, **options}))
