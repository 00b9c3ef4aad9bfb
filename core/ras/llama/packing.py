"""Many narratives in one pass, with no padding.

They lie end to end after one copy of the shared opening. Each attends to that and to itself, so it is computed just as
if it stood alone. Only its last position is turned into logits.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

ATTENTION = "plainview_packed"
PACK_TOKENS = 1400


def packs(lengths: Sequence[int], limit: int = PACK_TOKENS) -> Iterator[slice]:
    """Runs of neighbours that hold up to `limit` tokens, or one long narrative."""
    start = held = 0
    for place, length in enumerate(lengths):
        if held and held + length > limit:
            yield slice(start, place)
            start, held = place, 0
        held += length
    if held:
        yield slice(start, len(lengths))


def answer_logits(model: Any, opening: list[int], continuations: Sequence[list[int]]) -> torch.Tensor:
    """The logits of the token after each continuation."""
    ends = list(accumulate(map(len, continuations), initial=len(opening)))
    ids = [*opening, *(token for own in continuations for token in own)]
    positions = [*range(len(opening)), *(len(opening) + place for own in continuations for place in range(len(own)))]
    longest, place = max(map(len, continuations)), model.device
    causal = torch.full((longest, len(opening) + longest), -torch.inf, device=place).triu(len(opening) + 1)
    last = torch.tensor(ends[1:], device=place) - 1
    hidden = model.get_decoder()(
        input_ids=torch.tensor([ids], device=place),
        position_ids=torch.tensor([positions], device=place),
        use_cache=False,
        pack=(ends, causal.to(model.dtype)),
    ).last_hidden_state[0, last]
    # In half precision, logits of this size would be rounded to eighths.
    with torch.autocast(place.type, enabled=False):
        return hidden.float() @ model.get_output_embeddings().weight.float().T


def _attend(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    mask: None,
    *,
    scaling: float,
    pack: Any,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    ends, causal = pack
    sizes = [end - start for start, end in pairwise([0, *ends])]
    (q0, *queries), (k0, *keys), (v0, *values) = (part.split(sizes, dim=2) for part in (query, key, value))
    heard = [scaled_dot_product_attention(q0, k0, v0, is_causal=True, scale=scaling, enable_gqa=True)]
    for q, k, v, size in zip(queries, keys, values, sizes[1:], strict=True):
        seen = causal[:size, : sizes[0] + size]
        heard.append(
            scaled_dot_product_attention(
                q, torch.cat([k0, k], 2), torch.cat([v0, v], 2), seen, scale=scaling, enable_gqa=True
            )
        )
    return torch.cat([part.transpose(1, 2) for part in heard], 1), None


AttentionInterface.register(ATTENTION, _attend)
