"""A model on this machine. It needs the extra `llm`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch

from core.ras.chat.asking import Request, Store
from core.ras.llama.base import Base, device
from core.ras.llama.prompt import around, tokens
from core.run.manifest import model_label
from core.run.parallel import Workers


@dataclass
class LocalModel:
    base: Base
    max_tokens: int

    @property
    def identity(self) -> Sequence[object]:
        return model_label(self.base.name), self.base.revision, device(), self.max_tokens

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        on_gpu = device() == "cuda"
        return self.base.tokenizer(), self.base.causal_model("bf16" if on_gpu else "fp32", on_gpu)

    def answer(self, requests: Mapping[str, Request], store: Store, workers: Workers, label: str) -> None:
        """One at a time and greedily, so that no reply depends on another."""
        torch.set_num_threads(workers.jobs)
        for done, (key, request) in enumerate(requests.items()):
            workers.progress(label, done, len(requests))
            store.put({key: self._reply(request)})

    def _reply(self, request: Request) -> str:
        """Nothing holds a local model to the schema, which has one key. So it writes only that key's value."""
        tokenizer, model = self._loaded
        begun = f'{{"{next(iter(request.schema.model_fields))}":'
        before, after = around(
            tokenizer, [{"role": "system", "content": request.system}, {"role": "user", "content": "{}"}]
        )
        opening, closing = tokens(tokenizer, [before, after + begun])
        asked = [*opening, *tokens(tokenizer, [request.user], as_data=True)[0], *closing]
        if (room := min(self.max_tokens, model.config.max_position_embeddings - len(asked))) < 1:
            return ""

        def written(ids: Any) -> str:
            return str(tokenizer.decode(ids[0, len(asked) :], skip_special_tokens=True)).lstrip()

        def closed(ids: Any, *_: Any, **__: Any) -> Any:
            return torch.tensor([bool(_value(written(ids)))], device=ids.device)

        ids = torch.tensor([asked], device=model.device)
        text = written(
            model.generate(
                ids,
                attention_mask=torch.ones_like(ids),
                max_new_tokens=room,
                do_sample=False,
                stopping_criteria=[closed],
            )
        )
        return f"{begun} {_value(text) or text}}}"


def _value(text: str) -> str:
    """The JSON value that `text` starts with, once a comma or brace shows that it is complete."""
    try:
        end = json.JSONDecoder().raw_decode(text)[1]
    except ValueError:
        return ""
    return text[:end] if text[end:].lstrip()[:1] in (",", "}") else ""
