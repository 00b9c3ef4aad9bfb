import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from patrols import summary
from typer.testing import CliRunner

from core.disparity.twilight import evenings
from studies import monitor
from studies.cli import app

pytestmark = pytest.mark.usefixtures("blank_figures")


def run(files, out, **options):
    return monitor.run(files=files, out=out, min_cell=0, formats="none", jobs=1, **options)


def counts(results, race):
    searches, hits = results.get("search_rate", race=race), results.get("hit_rate", race=race)
    assert results.get("stops", race=race).value == searches.n
    return searches.n, searches.count, hits.count


@pytest.fixture(scope="module")
def nashville_file(shared):
    return shared / "data" / "open_policing" / "nashville-2015.csv.gz"


@pytest.fixture(scope="module")
def nashville(nashville_file, tmp_path_factory):
    return run([nashville_file], tmp_path_factory.mktemp("nashville") / "out")


def test_nashvilles_eight_precincts_are_too_few_to_clear_any(nashville):
    assert "the 8 districts compared are too few to tell whether one stands out" in summary(nashville)
    assert "district 7, had searches in 9.3% of stops against 4.3% for peers" in summary(nashville)


def test_nashville_has_its_published_counts(nashville):
    found = [counts(nashville.estimates, race) for race in ("black", "hispanic", "white")]
    assert found == [(102_929, 6185, None), (15_040, 711, None), (150_513, 4088, None)]
    assert "A column for contraband" in (nashville.folder / "tables" / "not_run.csv").read_text()


def local_minute_of(days, depression, zone):
    """By Meeus's low-precision formulas, at the median of Nashville's stops."""
    latitude, longitude = np.radians(36.153605), -86.757865
    elapsed = (days - pd.Timestamp("2000-01-01 12:00")) / pd.Timedelta("1D") + 1
    mean, anomaly = np.radians(280.46 + 0.9856474 * elapsed), np.radians(357.528 + 0.9856003 * elapsed)
    ecliptic, tilt = mean + np.radians(1.915 * np.sin(anomaly) + 0.02 * np.sin(2 * anomaly)), np.radians(23.437)
    declination = np.arcsin(np.sin(tilt) * np.sin(ecliptic))
    early = np.angle(np.exp(1j * (mean - np.arctan2(np.cos(tilt) * np.sin(ecliptic), np.cos(ecliptic)))))
    cosine = (-np.sin(np.radians(depression)) - np.sin(latitude) * np.sin(declination)) / np.cos(declination)
    minutes = 720 + 4 * (np.degrees(np.arccos(cosine / np.cos(latitude)) - early) - longitude)
    local = (days + pd.to_timedelta(minutes, "min")).dt.tz_localize("UTC").dt.tz_convert(zone)
    return 60 * local.dt.hour + local.dt.minute


def by_our_sun(days, depression, zone):
    return evenings(days, 36.153605, -86.757865, zone)["dusk" if depression == 6 else "sunset"]


def tutorials_fit(stops, zone, sun=local_minute_of):
    days, minute = pd.to_datetime(stops["date"]), pd.to_timedelta(stops["time"]).dt.seconds // 60
    sunset, dusk = sun(days, 0.833, zone), sun(days, 6, zone)
    kept = minute.between(dusk.min(), dusk.max()) & ~((minute > sunset) & (minute < dusk))
    frame = pd.DataFrame({"black": stops["subject_race"] == "black", "dark": minute > dusk, "minute": minute})
    frame = frame[kept & stops["subject_race"].isin(["black", "white"])].astype(int)
    knots = frame["minute"].quantile(np.arange(1, 6) / 6).tolist()
    return smf.logit(f"black ~ dark + cr(minute, knots={knots}) - 1", frame).fit(disp=0)


def test_nashvilles_veil_of_darkness_matches_an_independent_fit(nashville, nashville_file):
    stops, ours = pd.read_csv(nashville_file, dtype=str), nashville.estimates.get("veil_of_darkness", model="basic")
    fit, without_daylight_saving = (tutorials_fit(stops, zone) for zone in ("America/Chicago", "Etc/GMT+6"))
    # Two almanacs differ by seconds, which moves some stops across a minute's edge. With one, the fits are the same.
    assert ours.value == pytest.approx(fit.params["dark"], abs=0.005)
    same_sun = tutorials_fit(stops, "America/Chicago", by_our_sun)
    assert (ours.value, ours.n) == (pytest.approx(same_sun.params["dark"], abs=1e-5), same_sun.nobs)
    assert abs(ours.value - without_daylight_saving.params["dark"]) > 0.05
    assert 1 < (ours.high - ours.value) / (1.96 * fit.bse["dark"]) < 2


def test_nashville_renamed_gives_the_same_estimates(nashville, nashville_file, tmp_path, as_text):
    stops = as_text(nashville_file)
    codes = {"white": "W", "black": "B", "hispanic": "L", "asian/pacific islander": "P", "other": "Z", "unknown": "X"}
    names = "StopDate,Clock,Latitude,Longitude,Zone,DriverAge,Descent,Gender,Kind,Offence,Srch".split(",")  # noqa: SIM905
    stops.replace(
        {
            "subject_race": codes,
            "subject_sex": {"male": "1", "female": "2"},
            "type": {"vehicular": "T"},
            "search_conducted": {"TRUE": "S", "FALSE": "NS"},
        }
    ).set_axis(names, axis=1).to_csv(table := tmp_path / "renamed.csv", index=False, sep=";")
    config, invoke = tmp_path / "mapping.toml", CliRunner().invoke
    assert "--init" in invoke(app, ["monitor", str(table)]).stderr
    assert invoke(app, ["monitor", str(table), "--init", "--out", str(config)]).exit_code == 0
    assert invoke(app, ["monitor", str(table), "--init", "--out", str(config)]).exit_code == 2
    undecided = invoke(app, ["monitor", str(table), "--config", str(config)])
    assert (undecided.exit_code, "for sex, district, reason, searched" in undecided.stderr) == (2, True)

    draft = config.read_text().replace('# stop_type = ""', 'stop_type = "Kind"')
    for role, column in {"sex": "Gender", "district": "Zone", "reason": "Offence", "searched": "Srch"}.items():
        draft = draft.replace(f'{role} = "?"', f'{role} = "{column}"')
    draft += '[mapping.values.sex]\n1 = "male"\n2 = "female"\n[mapping.values.stop_type]\nT = "vehicle"\n'
    meanings = {"L": "hispanic", "P": "asian", "Z": "other", "X": "unknown"}
    for code, meaning in meanings.items():
        draft = draft.replace(f'"{code}" = "?"', f'"{code}" = "{meaning}"')
    config.write_text(draft)
    unmapped = invoke(app, ["monitor", str(table), "--config", str(config)])
    assert (unmapped.exit_code, "Srch: 'NS', 'S'" in unmapped.stderr) == (2, True)

    config.write_text(draft + '[mapping.values.searched]\nS = "yes"\nNS = false\n')
    options = ["--config", str(config), "--out", str(tmp_path / "out"), "--min-cell", "0", "--formats", "none"]
    assert invoke(app, ["monitor", str(table), *options]).exit_code == 0
    assert (tmp_path / "out" / "results.json").read_text() == (nashville.folder / "results.json").read_text()


def test_hartford_doubts_its_search_data(shared, tmp_path):
    done = run([shared / "data" / "open_policing" / "hartford.csv.gz"], tmp_path / "out")
    found = [counts(done.estimates, race) for race in ("black", "hispanic", "white")]
    assert found == [(7185, 2048, 37), (5146, 1395, 27), (6110, 1713, 21)]
    for check, field in (
        ("Implausible rate", "search"),
        ("Implausible rate", "contraband"),
        ("Coding break", "search"),
    ):
        assert done.estimates.get("doubt", check=check, field=field).value == 1
    about_searches = [b.claim for b in done.document.sections[0].blocks[1:-1] if "search" in b.claim.split(".")[0]]
    assert about_searches
    assert all("doubted records" in claim for claim in about_searches)
    assert "Stray coordinates" in (done.folder / "tables" / "integrity.csv").read_text()


def test_berkeley_and_orange_have_their_published_counts(berkeley, ripa, tmp_path):
    results = run([berkeley], tmp_path / "berkeley").estimates
    found = [counts(results, race) for race in ("black", "hispanic", "white")]
    assert found == [(3136, 784, 391), (1313, 243, 125), (2931, 540, 234)]
    rest = {e.by["race"]: e.value for e in results.select("stops", "race")[3:]}
    assert rest == {
        "asian": 537,
        "native_american": 8,
        "pacific_islander": 34,
        "middle_eastern": 465,
        "multiracial": 29,
    }
    results = run([ripa / "orange-2021-15-columns.csv.gz"], tmp_path / "orange").estimates
    found = [counts(results, race) for race in ("black", "hispanic", "white")]
    assert found == [(3864, 822, 239), (44_063, 9703, 3157), (30_150, 5143, 2070)]


def test_nypd_marks_the_change_of_form(nypd, tmp_path):
    benchmarks = {"population": nypd / "population-by-precinct-2020.csv", "crime": nypd / "shootings-2006-2023.csv.gz"}
    done = run([nypd / "sqf-20[12]*"], tmp_path / "out", boundaries=nypd / "precincts-77.zip", **benchmarks)
    by_year = {e.by["period"]: e.value for e in done.estimates.select("stops", "period")}
    assert by_year == {"2014": 45_787, "2015": 22_563, "2016": 12_404, "2017": 11_629, "2018": 11_008, "2020": 9544}
    assert "the form changed in 2017" in summary(done)
    notes = pd.read_csv(done.folder / "tables" / "stops_by_period.csv").set_index("Period")["Note"].dropna()
    assert notes.to_dict() == {2017: "The form changed.", 2020: "Follows a gap."}
    assert "In 2014-07 to 2014-09, yes is written another way" in (done.folder / "report.html").read_text()
    census = pd.read_csv(benchmarks["population"])[["P2_006N", "P2_005N"]].sum()
    ratio = done.estimates.get("benchmark_ratio", benchmark="population", race="black").value
    assert ratio == pytest.approx(60_970 / census["P2_006N"] / (12_158 / census["P2_005N"]))
