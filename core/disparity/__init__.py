"""Comparisons between groups."""
