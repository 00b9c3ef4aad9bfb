"""A user's bytes as text."""

import re
import unicodedata
from pathlib import Path


def decoded(content: bytes) -> str:
    """By its byte-order mark, else as UTF-8, else as Windows-1252."""
    from bs4 import UnicodeDammit  # here, so that --help imports nothing heavy

    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def text_of(path: Path) -> str:
    return re.sub("\r\n?", "\n", unicodedata.normalize("NFC", decoded(path.read_bytes())))
