"""Narratives scored and trained in a CPU second, against plain transformers and peft on the same rows.

    python benchmarks/llama.py NARRATIVES.csv [--rows 96] [--seed 0]

The baseline is the same prompt and adapter in fp32, in batches of 16 padded to their longest text, with logits at every
position. Both sides run on one thread, and loading is timed on neither.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import peft
import torch
from scipy.special import expit

from core.ras.llama.base import Base
from core.ras.llama.classifier import Scorer, tuned, untuned
from core.ras.llama.packing import ATTENTION
from core.ras.llama.prompt import Prompt
from core.ras.llama.training import BATCH, Schedule, fine_tune, with_new_adapter
from core.run.parallel import SERIAL, silent


def timed(function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


def padded(sequences):
    rows = [torch.tensor(sequence) for sequence in sequences]
    mask = torch.nn.utils.rnn.pad_sequence([torch.ones_like(row) for row in rows], batch_first=True)
    return {"input_ids": torch.nn.utils.rnn.pad_sequence(rows, batch_first=True), "attention_mask": mask}


def plain_scores(model, prompt, sequences):
    margins = []
    with torch.inference_mode():
        for start in range(0, len(sequences), BATCH):
            batch = padded(sequences[start : start + BATCH])
            last = batch["attention_mask"].sum(1) - 1
            logits = model(**batch, use_cache=False).logits[torch.arange(len(last)), last]
            margins += (logits[:, prompt.yes] - logits[:, prompt.no]).tolist()
    return np.array(margins)


def plain_training(model, prompt, sequences, lawful):
    """A batch is padded whole, and then run in quarters, since all of it needs over 20 GB."""
    optimizer = torch.optim.AdamW([weight for weight in model.parameters() if weight.requires_grad], 1e-4)
    model.train()
    for start in range(0, len(sequences), BATCH):
        rows = range(start, min(start + BATCH, len(sequences)))
        batch = padded([[*sequences[row], prompt.yes if lawful[row] else prompt.no] for row in rows])
        answer = torch.arange(batch["input_ids"].shape[1]) == batch["attention_mask"].sum(1, keepdim=True) - 1
        batch["labels"] = batch["input_ids"].where(answer, -100)
        for part in torch.arange(len(rows)).split(4):
            (model(**{name: value[part] for name, value in batch.items()}, use_cache=False).loss / 4).backward()
        optimizer.step()
        optimizer.zero_grad()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("narratives")
    parser.add_argument("--rows", type=int, default=96)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rows = pd.read_csv(options.narratives).sample(options.rows, random_state=options.seed)
    texts, lawful, start = rows["narrative"].tolist(), rows["label"].to_numpy(bool), untuned("stop", None, False, 2048)
    card, base = start.card.llama, Base.find(None)
    prompt = Prompt.of(base.tokenizer(), card.before, card.after, card.max_length)
    continuations = prompt.continuations(base.tokenizer(), texts)[0]
    sequences = [prompt.before + own for own in continuations]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        adapter = tuned(start, texts[:16], lawful[:16], Schedule(2), "bf16", folder, SERIAL).predictor.weights
        for name, content in adapter.items():
            (folder / name).write_bytes(content)
        plain = peft.PeftModel.from_pretrained(base.causal_model("fp32", False), folder).eval()
        baseline, expected = timed(plain_scores, plain, prompt, sequences)
        print(f"scoring, plain: {len(texts) / baseline:.2f} a CPU second")
        for precision in ("fp32", "bf16"):
            seconds, scores = timed(Scorer(card, adapter, precision).score, texts)
            apart = np.abs(expit(scores["margin"]) - expit(expected)).max()
            print(f"scoring, {precision}: {len(texts) / seconds:.2f}, {baseline / seconds:.1f}x; apart by {apart:.0e}")
        baseline, _ = timed(
            plain_training, with_new_adapter(base.causal_model("fp32", False), 0), prompt, sequences, lawful
        )
        print(f"training, plain: {len(texts) / baseline:.2f} a CPU second")
        for precision in ("fp32", "bf16"):
            model = with_new_adapter(base.causal_model(precision, False, ATTENTION), 0)
            seconds, _ = timed(fine_tune, model, prompt, continuations, lawful, Schedule(1), folder / precision, silent)
            print(f"training, {precision}: {len(texts) / seconds:.2f}, {baseline / seconds:.1f}x", flush=True)


if __name__ == "__main__":
    main()
