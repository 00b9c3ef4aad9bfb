"""`local_hit_rate` against scikit-learn's KernelDensity, on simulated stops.

    python benchmarks/local_hit_rate.py

KernelDensity (rtol 1e-6) is timed on 1,000 queries and scaled up. It needs two densities for a rate.
"""

import time

import numpy as np
from sklearn.neighbors import KernelDensity

from core.risk import local_hit_rate
from core.simulate import City

SAMPLE = 1000


def compare(size):
    city = City(stops=int(2.2 * size), years=(2008, 2009), weapon_share=1.0, seed=2)
    before, now = (city.year(year).dropna(subset="x_km")[:size] for year in city.years)
    stops, queries = (frame[["x_km", "y_km"]].to_numpy() for frame in (before, now))
    hits = before["weapon_found"].to_numpy()
    local_hit_rate(queries[:5], stops[:5], hits[:5])  # loads the compiled code

    start = time.process_time()
    ours = local_hit_rate(queries, stops, hits)
    our_seconds = time.process_time() - start

    densities = [KernelDensity(bandwidth=1, rtol=1e-6).fit(points) for points in (stops[hits], stops)]
    start = time.process_time()
    found, made = (density.score_samples(queries[:SAMPLE]) for density in densities)
    peer_seconds = (time.process_time() - start) * size / SAMPLE
    difference = np.abs(np.exp(found - made) * hits.mean() - ours[:SAMPLE]).max()
    print(
        f"{size:,} x {size:,}: {our_seconds:.4f} CPU s against {peer_seconds:.1f}, "
        f"{peer_seconds / our_seconds:,.0f}x; largest difference {difference:.0e}"
    )


if __name__ == "__main__":
    for size in (5_000, 150_000):
        compare(size)
