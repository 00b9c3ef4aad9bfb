"""Projection, boundaries and map layers. Draws nothing."""
