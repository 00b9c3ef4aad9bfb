"""The analysis, one module for each part of the paper. Each step adds to the estimates."""
