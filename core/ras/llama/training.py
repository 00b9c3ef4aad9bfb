"""LoRA fine-tuning on the one token of the answer (Abrams and Choi, equation 1 and appendix A3)."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import peft
import torch
from torch.nn.functional import cross_entropy

from core.errors import InputError
from core.ras.llama.checkpoint import restore_checkpoint, save_checkpoint
from core.ras.llama.packing import answer_logits, packs
from core.ras.llama.prompt import Prompt
from core.run.parallel import Progress

RANK, ALPHA, BATCH, WARM_UP, WEIGHT_DECAY = 16, 32, 16, 100, 0.01
CHECKPOINT_SECONDS = 30.0


@dataclass(frozen=True)
class Schedule:
    epochs: float = 3
    learning_rate: float = 1e-4
    seed: int = 0

    def batches(self, rows: int) -> list[np.ndarray]:
        random = np.random.default_rng(self.seed)
        orders = (random.permutation(rows) for _ in range(math.ceil(self.epochs)))
        every = [order[start : start + BATCH] for order in orders for start in range(0, rows, BATCH)]
        return every[: math.ceil(self.epochs * math.ceil(rows / BATCH))]

    def rate(self, step: int, steps: int) -> float:
        """A straight rise, for at most a fifth of a short run, and then half a cosine."""
        rising = min(WARM_UP, steps // 5)
        share = (
            (step + 1) / rising if step < rising else (1 + math.cos(math.pi * (step - rising) / (steps - rising))) / 2
        )
        return self.learning_rate * share


def with_new_adapter(model: Any, seed: int) -> Any:
    """On a GPU or in 4 bits, activations are recomputed to save memory."""
    torch.manual_seed(seed % 2**31)
    if model.device.type == "cuda" or getattr(model, "is_loaded_in_4bit", False):
        model.activation_checkpointing_enable()
    return peft.get_peft_model(
        model, peft.LoraConfig(task_type="CAUSAL_LM", r=RANK, lora_alpha=ALPHA, target_modules="all-linear")
    )


def fine_tune(
    model: Any,
    prompt: Prompt,
    continuations: Sequence[list[int]],
    lawful: np.ndarray,
    schedule: Schedule,
    checkpoint: Path,
    progress: Progress,
) -> list[float]:
    """Trains `model` in place, and gives each step's loss. The loss is over the whole vocabulary, so that Yes and No
    stay the likely answers.
    """
    weights = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    optimizer, batches = _optimizer(list(weights.values())), schedule.batches(len(lawful))
    answers = torch.tensor(np.where(lawful, prompt.yes, prompt.no), device=model.device)
    if losses := restore_checkpoint(checkpoint, weights, optimizer):
        progress(f"Training goes on from step {len(losses):,} of {len(batches):,}.", 0, 0)
    model.train()
    # The adapter stays in full precision. Under autocast peft need not convert each input to it.
    half, saved = model.dtype == torch.bfloat16, time.monotonic()
    for step in range(len(losses), len(batches)):
        progress("Fine-tuning", step, len(batches))
        rows, total = batches[step], 0.0
        for pack in packs([len(continuations[row]) for row in rows]):
            with (
                torch.autocast(model.device.type, torch.bfloat16, half),
                peft.helpers.disable_input_dtype_casting(model, half),
            ):
                logits = answer_logits(model, prompt.before, [continuations[row] for row in rows[pack]])
                loss = cross_entropy(logits, answers[rows[pack]], reduction="sum") / len(rows)
                loss.backward()
            total += loss.item()
        if not math.isfinite(total):
            raise InputError(f"Training diverged at step {step + 1}. Lower --learning-rate.")
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0, foreach=True)
        optimizer.param_groups[0]["lr"] = schedule.rate(step, len(batches))
        optimizer.step()
        optimizer.zero_grad()
        losses.append(total)
        if time.monotonic() - saved >= CHECKPOINT_SECONDS or step + 1 == len(batches):
            save_checkpoint(checkpoint, weights, optimizer, losses)
            saved = time.monotonic()
    model.eval()
    return losses


def _optimizer(weights: list[Any]) -> Any:
    if weights[0].is_cuda:
        import bitsandbytes

        return bitsandbytes.optim.AdamW8bit(weights, weight_decay=WEIGHT_DECAY)
    return torch.optim.AdamW(weights, weight_decay=WEIGHT_DECAY, fused=True)
