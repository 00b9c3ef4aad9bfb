"""Questions to a language model, with replies that are checked against a schema and kept."""

from core.ras.chat.asking import Chat, Reply, Request

__all__ = ["Chat", "Reply", "Request"]
