"""The options and the runner that every study shares."""
