"""A training run's state in one file, so that it can go on after a kill."""

from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file


def save_checkpoint(path: Path, weights: dict[str, Any], optimizer: Any, losses: list[float]) -> None:
    tensors = {"losses": torch.tensor(losses, dtype=torch.float64)}
    for name, weight in weights.items():
        tensors[f"{name}/"] = weight.detach()
        for key, part in optimizer.state[weight].items():
            tensors[f"{name}/{key}" if torch.is_tensor(part) else f"{name}/{key}/number"] = torch.as_tensor(
                part
            ).clone()
    save_file(tensors, partial := path.with_suffix(".partial"))
    partial.replace(path)


def restore_checkpoint(path: Path, weights: dict[str, Any], optimizer: Any) -> list[float]:
    """Gives the loss of each step already made."""
    if not path.exists():
        return []
    tensors = load_file(path)
    losses = tensors.pop("losses").tolist()
    for label, tensor in tensors.items():
        name, key, *is_number = label.split("/")
        if not key:
            weights[name].data.copy_(tensor)
        else:
            optimizer.state[weights[name]][key] = (
                tensor.item() if is_number else tensor.to(weights[name].device, copy=True)
            )
    return losses
