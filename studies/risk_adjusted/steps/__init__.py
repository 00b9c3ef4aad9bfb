"""The analysis, one part of the appendix a file. Each adds its estimates for one agency."""
