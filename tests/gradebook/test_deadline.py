from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rlbench.contracts.deadline import Deadline
from rlbench.contracts.errors import InputError, validated

NEW_YORK = "America/New_York"
at = datetime.fromisoformat


def deadline(due, **keys):
    return validated(Deadline, {"due": due, "timezone": NEW_YORK} | keys, "hw.toml")


@pytest.mark.parametrize(
    "written",
    [
        datetime(2027, 3, 5, 23, 59),
        date(2027, 3, 5),
        "2027-03-05",
        "2027/3/5 23:59",
        "5 March 2027",
        "Friday, March 5, 2027, 11:59 PM",
        " 5 mar 2027 11:59pm ",
        "2027-03-06T04:59:00Z",
        "2027-03-06 04:59 UTC",
        "2027-03-06 06:59 UTC+2",
        "2027-03-05 23:59 GMT-05:00",
    ],
)
def test_spellings_of_one_moment(written):
    assert deadline(written).due == at("2027-03-06 04:59+00:00")


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"due": "03/05/2027 23:59"}, "several dates"),
        ({"due": "5 March"}, "several dates"),
        ({"due": "soon"}, "not a date"),
        ({"due": 20270305}, "not a date"),
        ({"due": "2027-03-05 23:59 CST"}, "leave out CST"),
        ({"due": "2027-03-05 23:59", "timezone": None}, "no time zone"),
        ({"due": "2027-03-14 02:30"}, "twice or never"),
        ({"due": "2027-11-07 01:30"}, "twice or never"),
        ({"due": "2027-03-05", "timezone": "EST"}, "America/New_York"),
        ({"due": "2027-03-05", "percent_of_per_day": 5}, "Did you mean 'percent_off_per_day'"),
    ],
)
def test_a_doubtful_deadline_is_refused(keys, cause):
    with pytest.raises(InputError, match=cause):
        deadline(**keys)


def test_letter_case_does_not_matter():
    read = deadline("2027-03-05", timezone="america/new york", attempt="Best")
    assert read == deadline("2027-03-05", attempt="best")


@pytest.mark.parametrize(
    ("due", "submitted", "days"),
    [
        ("2027-03-05", "2027-03-06 04:10:00+00:00", 0),
        ("2027-03-05", "2027-03-05 23:59:59-05:00", 0),
        ("2027-03-05", "2027-03-06 00:00:00-05:00", 1),
        ("2027-03-05", "2027-03-06 23:59:59-05:00", 1),
        ("2027-03-05", "2027-03-07 00:00:00-05:00", 2),
        # The clocks go forward on 14 March: that day has 23 hours.
        ("2027-03-13", "2027-03-14 23:59:00-04:00", 1),
        ("2027-03-13", "2027-03-15 00:30:00-04:00", 2),
        # They go back on 7 November: 24½ hours late is still the first day.
        ("2027-11-06", "2027-11-07 23:30:00-05:00", 1),
        ("2027-11-06", "2027-11-08 00:00:00-05:00", 2),
        # The second 01:10 of that night comes after the first 01:30.
        ("2027-11-07 01:30-04:00", "2027-11-07 01:10:00-05:00", 1),
        ("2027-11-07 01:30-05:00", "2027-11-07 01:45:00-04:00", 0),
        ("2027-11-07 01:30-05:00", "2027-11-07 01:10:00-05:00", 0),
    ],
)
def test_days_late(due, submitted, days):
    policy = deadline(due)
    assert policy.days_late(at(submitted), policy.due) == days


def test_grace_and_cap():
    policy = deadline(
        "2027-03-05", grace_minutes=15, percent_off=5, percent_off_per_day=10, max_percent_off=30
    )
    assert policy.days_late(at("2027-03-06 00:14-05:00"), policy.due) == 0
    assert policy.days_late(at("2027-03-06 00:15-05:00"), policy.due) == 1
    assert [policy.penalty(days) for days in (0, None, 1, 2, 3)] == [0, 5, 15, 25, 30]


@settings(derandomize=True, deadline=None)
@given(st.dates(date(2026, 1, 1), date(2028, 1, 1)), st.integers(-5000, 600_000))
def test_an_end_of_day_deadline_counts_calendar_days(day, minutes):
    policy = deadline(day)
    submitted = policy.due.astimezone(UTC) + timedelta(minutes=minutes)
    expected = max(0, (submitted.astimezone(policy.zone).date() - day).days)
    assert policy.days_late(submitted, policy.due) == expected
    stored = Deadline.model_validate_json(policy.model_dump_json())
    assert stored.days_late(submitted, stored.due) == expected
