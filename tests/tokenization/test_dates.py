import datetime

import pytest

from gistkit.tokenization.dates import parse_date

DAY = datetime.date(2024, 2, 3)


@pytest.mark.parametrize(
    "value",
    [
        "2024-02-03",
        "2024-02-03T23:30:00-08:00",
        " 2024/2/3 14:05 ",
        "2024.02.03",
        "20240203",
        "3 Feb 2024",
        "3-Feb-24",
        "Feb 3, 2024",
        "Saturday, February 3rd, 2024",
        "2024年2月3日",
        "２０２４年02月03日 10时",
        "03.02.2024",
        DAY,
        datetime.datetime(2024, 2, 3, 9),
    ],
)
@pytest.mark.parametrize("dayfirst", [None, True, False])
def test_spellings(value, dayfirst):
    assert parse_date(value, dayfirst=dayfirst) == DAY


def test_the_order_is_inferred_where_only_one_is_possible():
    assert parse_date("25/12/2024") == parse_date("12/25/2024 8:00") == datetime.date(2024, 12, 25)
    assert parse_date("03/03/2024") == datetime.date(2024, 3, 3)


def test_an_ambiguous_date_needs_dayfirst():
    with pytest.raises(ValueError, match="'03/02/2024' is ambiguous"):
        parse_date("03/02/2024")
    assert parse_date("03/02/2024", dayfirst=True) == parse_date("02/03/2024", dayfirst=False) == DAY


@pytest.mark.parametrize(
    "value", ["soon", "", "Feb 2024", "3 Feb", "2024-13-02", "2024-02-30", "45325", 3.5, []]
)
def test_unreadable_dates_are_refused_by_name(value):
    with pytest.raises(ValueError, match="Cannot read the date") as refusal:
        parse_date(value)
    assert repr(value) in str(refusal.value)
