"""A server that speaks OpenAI's protocol, at the address that the user gave and no other."""

import json
import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any
from urllib.parse import urlsplit

import openai

from core.errors import InputError
from core.ras.chat.asking import Request, Store
from core.ras.chat.batches import answer_in_batches, sent_in_batches
from core.run.parallel import Workers
from core.run.sealed import refuse_if_sealed

KEY_VARIABLE = "PLAINVIEW_API_KEY"
WAITS_SECONDS = (1, 2, 4, 8, 16, 32, 60)
_TOO_LONG = ("context_length_exceeded", "exceed_context_size_error")


@dataclass
class Server:
    """A reasoning model's thinking counts against `max_tokens`, and such a model refuses a temperature."""

    address: str
    name: str
    max_tokens: int
    batch: bool = False
    takes_temperature: bool = True

    @property
    def identity(self) -> Sequence[object]:
        return self.address.rstrip("/"), self.name, self.max_tokens

    @cached_property
    def client(self) -> openai.OpenAI:
        refuse_if_sealed("a server's cached replies, in replies.sqlite")
        # OPENAI_API_KEY is not read, since the server may be someone else's. A redirect would be another address.
        here = urlsplit(self.address).hostname in ("localhost", "127.0.0.1", "::1")
        http = openai.DefaultHttpxClient(follow_redirects=False, trust_env=not here)
        return openai.OpenAI(
            base_url=self.address, api_key=os.environ.get(KEY_VARIABLE) or "none", max_retries=0, http_client=http
        )

    def answer(self, requests: Mapping[str, Request], store: Store, workers: Workers, label: str) -> None:
        client = self.client  # before any thread needs it

        def ask(key: str) -> None:
            store.put({key: self.patiently(lambda: self._reply(requests[key]))})

        def unanswered() -> list[str]:
            done = store.get(list(requests))
            return [key for key in requests if key not in done]

        # One goes alone first, to learn what the server accepts.
        waiting = sent_in_batches(list(requests), store)
        if first := next((key for key in requests if key not in waiting), None):
            ask(first)
        if bodies := {key: self.body(requests[key]) for key in unanswered() if self.batch or key in waiting}:
            answer_in_batches(client, bodies, store, self.patiently, workers.progress)
        workers.map(ask, unanswered(), label, threads=True)

    def embed(self, model: str, texts: Mapping[str, str], store: Store) -> None:
        keys = list(texts)
        for start in range(0, len(keys), 1000):
            part = [texts[key] for key in keys[start : start + 1000]]
            reply = self.patiently(
                partial(self.client.embeddings.create, model=model, input=part, encoding_format="float")
            )
            store.put({keys[start + item.index]: json.dumps(item.embedding) for item in reply.data})

    def body(self, request: Request) -> dict[str, Any]:
        schema = {"name": request.schema.__name__, "strict": True, "schema": request.schema.model_json_schema()}
        return {
            "model": self.name,
            "messages": [{"role": "system", "content": request.system}, {"role": "user", "content": request.user}],
            "response_format": {"type": "json_schema", "json_schema": schema},
            "max_completion_tokens": self.max_tokens,
            "store": False,
        } | ({"temperature": 0} if self.takes_temperature else {})

    def patiently[Result](self, call: Callable[[], Result]) -> Result:
        """Waits out a rate limit or an outage. A spent quota does not pass, so it is never retried."""
        waits = iter(WAITS_SECONDS)
        while True:
            try:
                return call()
            except openai.APIError as error:
                passing = isinstance(error, openai.RateLimitError | openai.InternalServerError | openai.APITimeoutError)
                if (
                    not passing
                    or "insufficient_quota" in (error.code, error.type)
                    or (wait := next(waits, None)) is None
                ):
                    raise InputError(
                        f"{self.address}: {error.message[:300]} ({error.code or type(error).__name__}). Check the "
                        f"address, --chat-model and {KEY_VARIABLE}. Replies so far are kept, and a rerun goes on from "
                        "them."
                    ) from error
                time.sleep(wait)

    def _reply(self, request: Request) -> str:
        """Empty if the narrative is too long for the model, or the model wrote nothing."""
        body = self.body(request)
        try:
            reply = self.client.chat.completions.create(**body)
        except openai.BadRequestError as error:
            if "temperature" in body and error.param == "temperature":
                self.takes_temperature = False
                return self._reply(request)
            if error.code in _TOO_LONG or error.type in _TOO_LONG:
                return ""
            raise
        if not getattr(reply, "choices", None):
            raise InputError(f"{self.address}: its reply is not a chat completion. The address usually ends in /v1.")
        return reply.choices[0].message.content or ""
