"""When a gap amounts to a finding."""

from statsmodels.stats.multitest import multipletests

from core.report.estimates import Estimates

FALSE_DISCOVERY_RATE = 0.05


def add_findings(results: Estimates, as_published: bool) -> None:
    """No list knows every first name, so the gap must hold without names too. Its p-value is the larger of the two,
    and Benjamini and Hochberg's procedure runs over the groups and scores.
    """
    tests = []
    for main in results.select("gap", "race", "score", model="main"):
        by = {name: main.by[name] for name in ("race", "score")}
        checked = not as_published and results.get("gap", **by, model="no_names").status != "not_recorded"
        models = ("main", "no_names") if checked else ("main",)
        gaps, chances = ([results.get(id, **by, model=m).value for m in models] for id in ("gap", "gap_p_value"))
        if None not in gaps:
            alike = len({(gap or 0) > 0 for gap in gaps}) == 1
            tests.append((main, by, max(chance or 0 for chance in chances) if alike else 1.0))
    adjusted = multipletests([chance for *_, chance in tests], method="fdr_bh")[1] if tests else []
    for (main, by, _), q in zip(tests, adjusted, strict=True):
        results.add("q_value", by, q, None, main.cells)
        results.add("finding", by, main.direction if q < FALSE_DISCOVERY_RATE else 0, None, main.cells)
