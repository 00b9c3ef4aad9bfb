"""Estimates, their suppression, and the document that presents them."""
