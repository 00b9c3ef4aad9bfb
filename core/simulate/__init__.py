"""Records with a known truth."""

from core.simulate.city import City
from core.simulate.conversations import Conversations
from core.simulate.departments import Department
from core.simulate.patrol import Patrol

__all__ = ["City", "Conversations", "Department", "Patrol"]
