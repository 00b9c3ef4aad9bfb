"""The optional libraries, and how to get them."""

from importlib.util import find_spec

from core.errors import InputError

_MODULES = {
    "cluster": ("distributed",),
    "llm": ("torch", "transformers", "peft", "bitsandbytes"),
    "openai": ("openai",),
}


def require_extra(extra: str, purpose: str) -> None:
    if not all(map(find_spec, _MODULES[extra])):
        raise InputError(f"{purpose} needs the extra {extra}. {how_to_install(extra)}")


def how_to_install(extra: str) -> str:
    command = f"pip install '.[{extra}]'"
    return f"In Plainview's folder, run: .uv/bin/uv {command} (or, if you installed with pip: {command})"
