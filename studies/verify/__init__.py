"""Rerun a finished run from its manifest, and compare every number."""
