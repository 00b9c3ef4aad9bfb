"""Word lists as data, each with its source and licence, and their loader."""

from lexicons.loader import Rule, load_rules

__all__ = ["Rule", "load_rules"]
