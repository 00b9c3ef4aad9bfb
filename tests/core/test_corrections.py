from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.multitest import multipletests

from core.analysis.corrections import holm_p_values


@given(st.lists(st.tuples(st.floats(0, 1), st.sampled_from([1, 2, 10])), min_size=1, max_size=6))
def test_weighted_holm_is_the_closure_of_weighted_bonferroni(tests):
    p_values, weights = zip(*tests, strict=True)
    subsets = [some for size in range(len(tests)) for some in combinations(range(len(tests)), size + 1)]

    def bonferroni(some):
        return min(1, min(p_values[i] / weights[i] for i in some) * sum(weights[i] for i in some))

    closed = [max(bonferroni(some) for some in subsets if i in some) for i in range(len(tests))]
    assert holm_p_values(p_values, weights) == pytest.approx(closed)
    assert holm_p_values(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])
