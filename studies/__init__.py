"""The studies: the only layer that parses arguments, prints or picks paths."""

from studies._shared.interrupts import handle_if_a_command

# This runs before any study's imports, which take long enough to be interrupted.
handle_if_a_command()
