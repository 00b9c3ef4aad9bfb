"""Texts to tokens in the Penn Treebank's manner, which the paper's rules assume."""

import re
import unicodedata
from collections.abc import Sequence

BREAK = "¶"

_TOKEN = re.compile(
    r"\w{1,9}?(?=n't\b)|n't\b|ma'am\b|y'all\b|\w{1,20}in'(?!\w)|'(?:s|re|ve|ll|d|m)\b"
    r"|\w+(?:-\w+)*(?:-+(?=[,.?!]*$))?|\S",
    re.IGNORECASE,
)
_TITLE_STOP = re.compile(r"\b(mr|mrs|ms|dr|ofc|sgt|lt)\.", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.?!])(?<!\b[dm][rs]\.)(?<!\bmrs\.)\s+", re.IGNORECASE)
# A transcriber's note, such as [inaudible] or [name], is not speech but holds a word's place.
_NOTE = re.compile(rf"\[[^\[\]{BREAK}]{{1,60}}\]")
# U+FFFD is what a curly apostrophe in a Windows file becomes when read as UTF-8.
_APOSTROPHE = re.compile("[\u2018\u2019\u02bc\u00b4`]|(?<=\\w)\ufffd(?=\\w)|(?<=in)\ufffd")
_DASHES = str.maketrans({"\u2010": "-", "\u2011": "-", "\u2013": "--", "\u2014": "--"})


def normalised(text: str) -> str:
    """One spelling for every letter case, apostrophe and dash."""
    folded = unicodedata.normalize("NFKC", _APOSTROPHE.sub("'", text)).upper().casefold()
    return folded.translate(_DASHES).replace(BREAK, " ")


def token_line(texts: Sequence[str], *, literal: bool) -> str:
    """All tokens with a space between them and `BREAK` around each text. Unless `literal`, they are `normalised`."""
    joined = f" {BREAK} ".join(["", *(text.replace(BREAK, " ") for text in texts), ""])
    chunks = (joined if literal else _NOTE.sub(" _ ", joined)).split()
    # Speech repeats itself, so each distinct chunk is split once.
    split = {chunk: _split(chunk if literal else normalised(chunk)) for chunk in set(chunks)} | {BREAK: BREAK}
    return f" {' '.join(filter(None, map(split.__getitem__, chunks)))} "


def split_sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def _split(chunk: str) -> str:
    if chunk.isalpha():
        return chunk
    return " ".join(_TOKEN.findall(_TITLE_STOP.sub(r"\1 ", chunk)))
