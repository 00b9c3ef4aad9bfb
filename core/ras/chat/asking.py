"""The cache of replies, in front of any model."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from pydantic import BaseModel, ConfigDict, ValidationError

from core.run.parallel import Workers


class Reply(BaseModel):
    """Servers' strict schemas allow no free keys and no optional ones."""

    model_config = ConfigDict(extra="forbid", strict=True)


@dataclass(frozen=True)
class Request[Wanted: Reply]:
    """Only `user` may hold a narrative."""

    system: str
    user: str
    schema: type[Wanted]


@dataclass(frozen=True)
class Store:
    """Text by key, in a file that only its owner can read."""

    path: Path

    def get(self, keys: Sequence[str]) -> dict[str, str]:
        with closing(self._open()) as database:
            return dict(row for key in keys for row in database.execute("SELECT * FROM kept WHERE key = ?", [key]))

    def put(self, texts: Mapping[str, str]) -> None:
        with closing(self._open()) as database, database:
            database.executemany("INSERT OR REPLACE INTO kept VALUES (?, ?)", texts.items())

    def _open(self) -> sqlite3.Connection:
        if not self.path.exists():
            self.path.touch(0o600)
        database = sqlite3.connect(self.path, timeout=60)
        database.execute("CREATE TABLE IF NOT EXISTS kept (key TEXT PRIMARY KEY, text TEXT)")
        return database


class Model(Protocol):
    @property
    def identity(self) -> Sequence[object]:
        """All that a reply depends on, besides its request."""

    def answer(self, requests: Mapping[str, Request], store: Store, workers: Workers, label: str) -> None:
        """Puts each reply in `store` under its request's key, as soon as it comes."""


@dataclass
class Chat:
    """`used` has every reply that this run relied on."""

    model: Model
    store: Store
    workers: Workers
    used: dict[str, str] = field(default_factory=dict)

    def ask[Wanted: Reply](self, requests: Sequence[Request[Wanted]], label: str) -> list[Wanted | None]:
        """None for a reply that fails its schema. That too is kept, so that a rerun is the same."""
        schemas = {schema: schema.model_json_schema() for schema in {request.schema for request in requests}}
        keys = [self.key(request.system, request.user, schemas[request.schema]) for request in requests]
        asked = dict(zip(keys, requests, strict=True))
        replies = self.kept(
            keys, lambda new: self.model.answer({key: asked[key] for key in new}, self.store, self.workers, label)
        )
        return [_checked(request.schema, reply) for request, reply in zip(requests, replies, strict=True)]

    def key(self, *request: object) -> str:
        return hashlib.sha256(json.dumps([self.model.identity, request]).encode()).hexdigest()

    def kept(self, keys: Sequence[str], fetch: Callable[[list[str]], None]) -> list[str]:
        """What the store has for each key, after `fetch` has put in those that it lacked."""
        known = self.store.get(keys)
        if new := [key for key in dict.fromkeys(keys) if key not in known]:
            fetch(new)
            known |= self.store.get(new)
        self.used |= known
        return [known[key] for key in keys]

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.used, sort_keys=True).encode()).hexdigest()


def _checked[Wanted: Reply](schema: type[Wanted], reply: str) -> Wanted | None:
    try:
        return schema.model_validate_json(reply.strip().removeprefix("```json").strip("`"))
    except ValidationError:
        return None
