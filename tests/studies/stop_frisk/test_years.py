import pytest

from core.errors import InputError
from studies.stop_frisk.options import Options
from studies.stop_frisk.years import Years, choose_years


def choose(years, **options):
    return choose_years(Options(**options), {year: "later" if year > 2016 else "earlier" for year in years})


@pytest.mark.parametrize(
    ("years", "options", "train", "test"),
    [
        ([2015], {}, (2015,), (2015,)),
        ([2015, 2016], {}, (2015,), (2016,)),
        ([2014, 2015, 2016], {}, (2014,), (2015, 2016)),
        (range(2008, 2013), {}, (2009, 2010), (2011, 2012)),
        (range(2008, 2014), {"as_published": True}, (2009, 2010), (2011, 2012)),
        ([2015, 2016, 2017, 2018], {}, (2017,), (2018,)),
        ([2014, 2015, 2016], {"test": "2016"}, (2014, 2015), (2016,)),
        ([2014, 2015, 2016], {"train": "2015"}, (2015,), (2016,)),
        ([2014, 2015], {"train": "2015", "test": "2015"}, (2015,), (2015,)),
    ],
)
def test_defaults(years, options, train, test):
    assert choose(years, **options) == Years(train, test)


@pytest.mark.parametrize(
    ("train", "test", "message"),
    [("2016", "2015", "before"), ("2014-2015", "2015-2016", "before"), ("2013", "2015", "no stops from 2013")],
)
def test_refusals(train, test, message):
    with pytest.raises(InputError, match=message):
        choose([2014, 2015, 2016], train=train, test=test)
