"""Records with a known truth."""

from core.simulate.city import City
from core.simulate.conversations import Conversations
from core.simulate.departments import Department

__all__ = ["City", "Conversations", "Department"]
