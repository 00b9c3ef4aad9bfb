"""Transcripts, the stops that they belong to, and raters' scores of them."""
