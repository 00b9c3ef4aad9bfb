"""Requests sent as files through OpenAI's Batch API, which is cheaper and may take a day."""

import json
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Final

import openai

from core.errors import InputError
from core.ras.chat.asking import Store
from core.run.parallel import Progress

MAX_REQUESTS, MAX_BYTES, POLL_SECONDS = 50_000, 200_000_000, 30.0
_ENDPOINT: Final = "/v1/chat/completions"
_SENT = "batch of "
_ENDED = ("completed", "failed", "expired", "cancelled")


def sent_in_batches(keys: Sequence[str], store: Store) -> dict[str, str]:
    """The batch that each of these requests is still waiting in, if any."""
    return {mark.removeprefix(_SENT): name for mark, name in store.get([_SENT + key for key in keys]).items() if name}


def answer_in_batches(
    client: openai.OpenAI, bodies: Mapping[str, Any], store: Store, patiently: Callable[[Any], Any], progress: Progress
) -> None:
    """A request that a batch fails or never reaches is left unanswered. A rerun waits for a batch already sent."""
    sent = sent_in_batches(list(bodies), store)
    new = (
        (key, json.dumps({"custom_id": key, "method": "POST", "url": _ENDPOINT, "body": body}).encode() + b"\n")
        for key, body in bodies.items()
        if key not in sent
    )
    for lines in _files(new):
        upload = patiently(
            partial(client.files.create, file=("requests.jsonl", b"".join(lines.values())), purpose="batch")
        )
        batch = patiently(
            partial(client.batches.create, input_file_id=upload.id, endpoint=_ENDPOINT, completion_window="24h")
        )
        store.put({_SENT + key: batch.id for key in lines})
        sent |= dict.fromkeys(lines, batch.id)
    waiting = sorted(set(sent.values()))
    for done, name in enumerate(waiting):
        progress("Waiting for batches", done, len(waiting))
        while (batch := patiently(partial(client.batches.retrieve, name))).status not in _ENDED:
            time.sleep(POLL_SECONDS)
        results = (
            patiently(partial(client.files.content, batch.output_file_id)).content if batch.output_file_id else b""
        )
        store.put(dict(_replies(results)) | {_SENT + key: "" for key, own in sent.items() if own == name})
        # The files hold narratives.
        for file in filter(None, (batch.input_file_id, batch.output_file_id, batch.error_file_id)):
            patiently(partial(client.files.delete, file))
        if batch.status == "failed":
            raise InputError(f"The server refused batch {name} ({batch.errors}). Run again without --batch.")


def _files(lines: Iterator[tuple[str, bytes]]) -> Iterator[dict[str, bytes]]:
    file: dict[str, bytes] = {}
    size = 0
    for key, line in lines:
        if file and (len(file) == MAX_REQUESTS or size + len(line) > MAX_BYTES):
            yield file
            file, size = {}, 0
        file[key], size = line, size + len(line)
    if file:
        yield file


def _replies(results: bytes) -> Iterator[tuple[str, str]]:
    """They come in any order."""
    for result in map(json.loads, results.splitlines()):
        if (response := result.get("response")) and response["status_code"] == 200:
            yield result["custom_id"], response["body"]["choices"][0]["message"].get("content") or ""
