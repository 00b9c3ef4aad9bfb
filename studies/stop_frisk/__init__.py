"""Stop-level hit rates, after Goel, Rao and Shroff (2016)."""
