"""The language models that the options ask for. Nothing here is loaded until one is needed."""

import json
from collections.abc import Sequence
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import platformdirs

from core.arrays import Floats
from core.errors import InputError
from core.extras import require_extra
from core.ras.baselines import Examples
from core.ras.chat.asking import Chat, Store
from core.ras.predictor import CARD, Predictor
from core.ras.topics import Embed
from core.run.manifest import describe_input, model_label
from core.run.seeds import child_seed
from studies.ras.options import Columns, Evaluate, Topics, Train
from studies.ras.work import Work


def cache_folder(options: Columns) -> Path:
    """It holds what was learnt from narratives, so only its owner may read it."""
    folder = (options.cache or platformdirs.user_cache_path("plainview")) / "ras"
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder} cannot be made ({error.strerror}). Choose another with --cache.") from error
    return folder


def llm(work: Work, module: str) -> Any:
    require_extra("llm", "A local language model")
    work.resolved["llm_versions"] = {name: metadata.version(name) for name in ("torch", "transformers", "peft")}
    return import_module(f"core.ras.{module}")


def find_base(work: Work, name: str | None, option: str, role: str) -> Any:
    base = llm(work, "llama.base").Base.find(name)
    work.resolved[option] = base.name
    _record(work, role, base.name, base.revision)
    return base


def _record(work: Work, role: str, name: str, revision: str) -> None:
    if (entry := {"role": role, "model": name, "revision": revision}) not in work.inputs:
        work.inputs.append(entry)


def untuned_llama(work: Work, options: Evaluate | Train) -> Predictor:
    four_bit = None if options.bits == "auto" else options.bits == "4"
    predictor = llm(work, "llama.classifier").untuned(options.task, options.base, four_bit, options.max_length)
    work.resolved["base"] = predictor.card.llama.base
    _announce(work, predictor, options.precision)
    return predictor


def tuned_llama(work: Work, options: Evaluate | Train, examples: Examples) -> Any:
    start, on_gpu = untuned_llama(work, options), llm(work, "llama.base").device() == "cuda"
    precision = options.training_precision or ("bf16" if on_gpu else "fp32")
    work.tell(f"It is fine-tuned with LoRA in {precision}, with epochs set to {options.epochs:g}.")
    schedule = llm(work, "llama.training").Schedule(
        options.epochs, options.learning_rate, child_seed(options.seed, "llama")
    )
    tuned = llm(work, "llama.classifier").tuned(
        start,
        examples.texts("train"),
        examples.labels("train"),
        schedule,
        precision,
        cache_folder(options),
        work.workers,
    )
    work.spent.append(tuned.checkpoint)
    return tuned


def saved_predictor(work: Work, folder: Path, options: Columns, precision: str) -> Predictor:
    """`folder` is a model's, or that of the run which holds it."""
    folder = folder / "model" if (folder / "model" / CARD).exists() else folder
    predictor = Predictor.load(folder)
    if predictor.card.task != options.task:
        raise InputError(f"{folder}: the model judges a {predictor.card.task}. Give --task {predictor.card.task}.")
    if predictor.card.simulated and not work.simulated:
        raise InputError(f"{folder}: the model was trained on simulated narratives. Train one on coded stops.")
    work.inputs += [describe_input(folder / name, "model") for name in (CARD, *predictor.weights)]
    _announce(work, predictor, precision)
    return predictor


def refuse_seen(predictor: Predictor, texts: Sequence[str]) -> None:
    if seen := predictor.has_seen(texts).sum():
        raise InputError(
            f"--model: it was trained or calibrated on {seen:,} of the test narratives, so it would seem better than "
            "it is. Train it with the same --split column."
        )


def _announce(work: Work, predictor: Predictor, precision: str) -> None:
    if card := predictor.card.llama:
        where = "a GPU" if llm(work, "llama.base").device() == "cuda" else "the CPU"
        _record(work, "base", card.base, card.revision)
        name = model_label(card.base)
        work.tell(f"The Llama is {name}{' in 4 bits' * card.four_bit}, on {where}. It scores in {precision}.")


def open_chat(work: Work, options: Evaluate | Topics) -> Chat:
    if options.server:
        require_extra("openai", "--server")
        work.tell(f"Narratives are sent to {options.server}, for its model {options.chat_model}.")
        server = import_module("core.ras.chat.server").Server
        model = server(options.server, options.chat_model, options.max_reply_tokens or 4000, options.batch)
    else:
        base = find_base(work, options.chat_model, "chat_model", "chat")
        work.tell(f"Prompts go to {model_label(base.name)}, on this machine.")
        model = llm(work, "chat.local").LocalModel(base, options.max_reply_tokens or 300)
    return Chat(model, Store(cache_folder(options) / "replies.sqlite"), work.workers)


def record_replies(work: Work, chat: Chat) -> None:
    work.replies |= chat.used
    work.inputs.append(
        {"role": "replies", "path": str(chat.store.path), "replies": len(chat.used), "sha256": chat.digest}
    )


def embedder(work: Work, options: Topics, chat: Chat) -> Embed:
    if options.embed_on_server and not options.server:
        raise InputError("--embed-on-server needs --server.")
    base = (
        None if options.embed_on_server else find_base(work, options.embedding_model, "embedding_model", "embeddings")
    )
    model: Any = chat.model

    def embed(texts: Sequence[str]) -> Floats:
        if base:
            return llm(work, "encoders").embeddings(base, texts)
        keyed = pd.Series(texts, [chat.key(options.embedding_model, text) for text in texts])
        kept = chat.kept(
            keyed.index.tolist(), lambda new: model.embed(options.embedding_model, keyed[new].to_dict(), chat.store)
        )
        return np.array([json.loads(vector) for vector in kept])

    return embed
