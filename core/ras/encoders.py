"""What uses a small text encoder: the neural ensemble, and embeddings of topics. Both need the extra `llm`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from core.arrays import Bools, Floats
from core.ras.llama.base import Base
from core.run.parallel import Workers

_EPOCHS, _BATCH, _HIDDEN = 3, 16, 256


def neural_stacking(
    base: Base, texts: Sequence[str], chances: Floats, lawful: Bools, seed: int, workers: Workers
) -> Floats:
    """Equations D5 and D6: one hidden layer on DistilBERT's first token and the models' chances.

    The first rows, which `lawful` labels, train it. Gives the chances of the rest.
    """
    torch.manual_seed(seed % 2**31)
    torch.set_num_threads(workers.jobs)
    tokenizer, encoder, random = base.tokenizer(), base.encoder(), np.random.default_rng(seed)
    layers = torch.nn.Linear(encoder.config.hidden_size + chances.shape[1], _HIDDEN), torch.nn.Linear(_HIDDEN, 1)
    head = torch.nn.Sequential(layers[0], torch.nn.ReLU(), layers[1]).to(encoder.device)
    others, labels = (torch.tensor(own, dtype=torch.float32, device=encoder.device) for own in (chances, lawful))

    def margins(rows: Any) -> Any:
        first = _encoded(tokenizer, encoder, [texts[row] for row in rows])[0][:, 0]
        return head(torch.cat([first, others[rows]], 1))[:, 0]

    optimizer = torch.optim.AdamW(
        [{"params": encoder.parameters(), "lr": 2e-5}, {"params": head.parameters(), "lr": 1e-3}]
    )
    batches = [rows for _ in range(_EPOCHS) for rows in torch.tensor(random.permutation(len(lawful))).split(_BATCH)]
    encoder.train()
    for step, rows in enumerate(batches):
        workers.progress("Training the neural ensemble", step, len(batches))
        torch.nn.functional.binary_cross_entropy_with_logits(margins(rows), labels[rows]).backward()
        optimizer.step()
        optimizer.zero_grad()
    encoder.eval()
    by_length = len(lawful) + torch.tensor([len(text) for text in texts[len(lawful) :]]).argsort(stable=True)
    with torch.inference_mode():
        scored = torch.cat([margins(rows) for rows in by_length.split(_BATCH)]).sigmoid().cpu()
        return scored[by_length.argsort()].double().numpy()


def embeddings(base: Base, texts: Sequence[str]) -> Floats:
    """The mean over each text's tokens."""
    tokenizer, encoder, parts = base.tokenizer(), base.encoder(), []
    with torch.inference_mode():
        for start in range(0, len(texts), 256):
            states, mask = _encoded(tokenizer, encoder, texts[start : start + 256])
            parts.append(((states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)).double().cpu().numpy())
    return np.concatenate(parts)


def _encoded(tokenizer: Any, encoder: Any, texts: Sequence[str]) -> tuple[Any, Any]:
    batch = tokenizer(list(texts), padding=True, truncation=True, max_length=512, return_tensors="pt").to(
        encoder.device
    )
    mask = batch["attention_mask"]
    return encoder(input_ids=batch["input_ids"], attention_mask=mask).last_hidden_state, mask
