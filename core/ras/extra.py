"""The optional libraries for language models."""

from importlib.util import find_spec

from core.errors import InputError


def require_llm(purpose: str) -> None:
    if not all(map(find_spec, ("torch", "transformers", "peft", "bitsandbytes"))):
        raise InputError(
            f"{purpose} needs torch, transformers and peft. In Plainview's folder, run: pip install '.[llm]'"
        )
