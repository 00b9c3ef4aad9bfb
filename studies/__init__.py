"""The studies: the only layer that parses arguments, prints or picks paths."""
