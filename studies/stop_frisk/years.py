"""Which years train the model and which are reported on."""

from collections.abc import Mapping
from dataclasses import dataclass

from core.errors import InputError
from core.report.phrases import year_ranges
from studies.stop_frisk.options import Options, parse_years


@dataclass(frozen=True)
class Years:
    train: tuple[int, ...]
    test: tuple[int, ...]

    @property
    def cross_fitted(self) -> bool:
        return self.train == self.test

    def __str__(self) -> str:
        if self.cross_fitted:
            return f"{self.test[0]} alone, each day's stops scored by models trained on other days"
        return f"{year_ranges(self.test)}, scored by a model trained on {year_ranges(self.train)}"


PAPER_YEARS = Years((2009, 2010), (2011, 2012))


def choose_years(options: Options, forms: Mapping[int, str]) -> Years:
    """`forms` names the form of each year that was read. Defaults never mix forms."""
    train, test = (parse_years(text) if text else () for text in (options.train, options.test))
    if absent := set(train + test) - set(forms):
        raise InputError(
            f"The files have no stops from {year_ranges(absent)}; they cover {year_ranges(forms)}. "
            "Add those files, or change --train and --test."
        )
    if options.as_published and not train + test and set(PAPER_YEARS.train + PAPER_YEARS.test) <= set(forms):
        return PAPER_YEARS
    form = forms[(test or train or tuple(sorted(forms)))[-1]]
    alike = tuple(sorted(year for year in forms if forms[year] == form))
    if not test:
        later = tuple(year for year in alike if year > (train or alike[:1])[-1])
        test = (later[:2] if train else later[-2:]) or train or alike
    train = train or tuple(year for year in alike if year < test[0])[-2:] or test
    if train[-1] >= test[0] and not (train == test and len(test) == 1):
        raise InputError(
            f"Training years must come before the test years, or the model would see what it is to predict "
            f"(train {year_ranges(train)}, test {year_ranges(test)}). Give earlier years to --train and later "
            "ones to --test, or the same single year to both."
        )
    return Years(train, test)
