"""LoRA fine-tuning and scoring of a Llama-family model. It needs the extra `llm`."""

import logging
import sys
from importlib import import_module

# On some processors, importing bitsandbytes asks the hub for native code through `kernels`. It works without.
logging.getLogger("bitsandbytes.backends.cpu.ops").setLevel(logging.ERROR)
if "kernels" not in sys.modules:
    sys.modules["kernels"] = None  # type: ignore[assignment]
    try:
        import_module("bitsandbytes")
    finally:
        del sys.modules["kernels"]
