"""When an assignment is due, and what lateness costs."""

import re
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo, available_timezones

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator
lazy from dateutil import parser

from rlbench.contracts.errors import InputError

Percent = Annotated[float, Field(ge=0, le=100)]
END_OF_DAY = time(23, 59)


class Deadline(BaseModel):
    """Penalties are percentages of the assignment's points."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    timezone: str | None = None
    due: datetime | None = None
    grace_minutes: int = Field(default=0, ge=0, le=100_000)
    percent_off: Percent = 0
    """For being late at all."""
    percent_off_per_day: Percent = 0
    """For each day or part of one."""
    max_percent_off: Percent = 100
    attempt: Literal["latest", "best"] = "latest"

    @property
    def zone(self) -> tzinfo | None:
        """The zone of the course's clocks, for times that are written without one."""
        if self.timezone:
            return ZoneInfo(self.timezone)
        return self.due.tzinfo if self.due else None

    def clock(self, moment: datetime) -> str:
        """A time as the course's clocks show it, or else as this machine's does."""
        return f"{moment.astimezone(self.zone):%Y-%m-%d %H:%M %Z}"

    def days_late(self, submitted: datetime, due: datetime) -> int:
        """How many days, or parts of one, `submitted` is past `due` and the grace period.

        A day ends when the course's clock next shows the deadline's time, so across a clock
        change it has 23 or 25 hours. A deadline of 23:59 includes the whole of that minute.
        """
        due = due.astimezone(self.zone or due.tzinfo)
        slack = 60 * self.grace_minutes + (1 if due.second else 60)
        past = submitted.timestamp() - slack
        days = max(0, int((past - due.timestamp()) // 86_400) - 1)
        while past >= (due + timedelta(days=days) if days else due).timestamp():
            days += 1
        return days

    def penalty(self, days_late: int | None) -> float:
        """The percentage off. None means late by an unknown amount, for which no day is charged."""
        if days_late == 0:
            return 0
        percent = self.percent_off + self.percent_off_per_day * (days_late or 0)
        return min(percent, self.max_percent_off)

    @field_validator("timezone")
    @classmethod
    def _is_a_zone(cls, name: str | None) -> str | None:
        if name is None:
            return None
        zones = {zone.lower(): zone for zone in available_timezones()}
        zone = zones.get(name.strip().lower().replace(" ", "_"))
        # "EST" exists, but never changes to summer time, which is not what people mean by it.
        if zone is None or ("/" not in zone and zone != "UTC"):
            raise ValueError(f"write the zone as in 'America/New_York' or 'UTC', not {name!r}")
        return zone

    @field_validator("due", mode="before")
    @classmethod
    def _read_due(cls, written: Any, info: ValidationInfo) -> datetime | None:
        if written is None:
            return None
        name = info.data.get("timezone")
        return read_time(written, ZoneInfo(name) if name else None)

    @field_validator("attempt", mode="before")
    @classmethod
    def _in_any_case(cls, written: Any) -> Any:
        return written.strip().lower() if isinstance(written, str) else written


def read_time(written: object, zone: tzinfo | None) -> datetime:
    """The one moment that an instructor's date means. A date alone means 23:59 on that day."""
    if isinstance(written, str):
        moment = _parse(written)
    elif isinstance(written, datetime):
        moment = written
    elif isinstance(written, date):
        moment = datetime.combine(written, END_OF_DAY)
    else:
        raise InputError(f"{written} is not a date. Write it as 2027-03-05 23:59")
    if not 1970 < moment.year < 3000:
        raise InputError(f"{written}: the year {moment.year} cannot be right")
    if moment.tzinfo:
        return moment
    if zone is None:
        raise InputError(
            f'{written} is in no time zone. Set one, such as timezone = "America/New_York", '
            "in the assignment's [deadline]"
        )
    moment = moment.replace(tzinfo=zone)
    if moment.utcoffset() != moment.replace(fold=1).utcoffset():
        raise InputError(
            f"the clocks of {zone} change at {written}, so they show that time twice or never. "
            f"Add an offset, as in {moment.isoformat()}"
        )
    return moment


def _parse(text: str) -> datetime:
    def offset(name: str | None, seconds: int | None) -> tzinfo | None:
        if name not in (None, "UTC", "GMT"):
            raise InputError(f"{text!r}: leave out {name}; the assignment's timezone applies")
        return None if seconds is None else timezone(timedelta(seconds=seconds))

    def read(default: datetime, dayfirst: bool) -> datetime:
        return parser.parse(plain, default=default, dayfirst=dayfirst, tzinfos=offset)

    # dateutil gives "UTC+2" the sign that POSIX does, which is the opposite of the usual one.
    plain = re.sub(r"(?i)(UTC|GMT)\s*(?=[+-])", "", text.strip())
    try:
        # A second reading, with other defaults, shows what the text leaves open.
        first = read(datetime(2000, 1, 1, 0), dayfirst=False)
        second = read(datetime(2004, 3, 3, 1), dayfirst=not plain[:4].isdigit())
    except InputError:
        raise
    except ValueError, OverflowError:
        raise InputError(f"{text!r:.80} is not a date. Write it as 2027-03-05 23:59") from None
    if first.date() != second.date():
        raise InputError(f"{text!r} could mean several dates. Write it as 2027-03-05 23:59")
    return first if first == second else datetime.combine(first, END_OF_DAY)
