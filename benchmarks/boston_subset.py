"""Fewer of Boston's narratives, in their own split, so that a Llama can be tuned and tested on one core.

python benchmarks/boston_subset.py BOSTON.csv.gz SUBSET.csv
"""

import sys

import pandas as pd

SIZES = {"train": 4000, "validation": 300, "test": 1000}

if __name__ == "__main__":
    rows = pd.read_csv(sys.argv[1], dtype=str, keep_default_na=False)
    parts = (rows[rows["split"] == part].sample(size, random_state=0) for part, size in SIZES.items())
    pd.concat(parts).to_csv(sys.argv[2], index=False)
