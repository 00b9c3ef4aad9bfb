"""Each kind of file, to columns of text."""
