"""A prompt as tokens. The narrative is tokenised apart, so that cutting it can never cut the question."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from core.errors import InputError

_PLACE = "\ue000"
_MIN_ROOM = 16


def around(tokenizer: Any, messages: list[dict[str, str]]) -> tuple[str, str]:
    """The model's own layout of a conversation, before and after the place that the last message marks with {}."""
    *earlier, last = messages
    marked = [*earlier, last | {"content": last["content"].replace("{}", _PLACE)}]
    if tokenizer.chat_template:
        text = tokenizer.apply_chat_template(marked, tokenize=False, add_generation_prompt=True)
    else:
        text = (tokenizer.bos_token or "") + "\n\n".join(message["content"] for message in marked) + "\nAnswer:"
    before, after = text.split(_PLACE)
    return before, after


def tokens(tokenizer: Any, texts: Sequence[str], *, as_data: bool = False) -> list[list[int]]:
    """In data, text that spells a control token stays text."""
    return (
        tokenizer(list(texts), add_special_tokens=False, split_special_tokens=as_data, verbose=False)["input_ids"]
        if len(texts)
        else []
    )


@dataclass(frozen=True)
class Prompt:
    """The tokens `before` and `after` a narrative, and the two answers."""

    before: list[int]
    after: list[int]
    yes: int
    no: int
    max_length: int

    @classmethod
    def of(cls, tokenizer: Any, before: str, after: str, max_length: int) -> Prompt:
        # "Yes" and " Yes" are different tokens. The right one is what follows this very prompt.
        space = "" if after[-1].isspace() else " "
        opening, closing, *answered = tokens(tokenizer, [before, after, f"{after}{space}Yes", f"{after}{space}No"])
        if any(whole[:-1] != closing for whole in answered):
            raise InputError("This model does not write Yes and No as one token each. Choose another with --base.")
        if max_length < (least := len(opening) + len(closing) + _MIN_ROOM):
            raise InputError(f"--max-length: the prompt leaves no room for a narrative. Give at least {least}.")
        return cls(opening, closing, answered[0][-1], answered[1][-1], max_length)

    def continuations(self, tokenizer: Any, narratives: Sequence[str]) -> tuple[list[list[int]], list[bool]]:
        """What follows `before` for each narrative, and whether its end was cut off."""
        room, encoded = (
            self.max_length - len(self.before) - len(self.after),
            tokens(tokenizer, narratives, as_data=True),
        )
        return [ids[:room] + self.after for ids in encoded], [len(ids) > room for ids in encoded]
