"""Records with a known truth."""

from core.simulate.city import City

__all__ = ["City"]
