"""What the `rlbench_formats` hook returns: ways to read a download and to export grades."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from typing import Any

from rlbench.contracts.submission import Student, Unmatched


@dataclass(frozen=True)
class Entry:
    """A file or a folder, on disk or in an archive. Nothing is read until it is asked for."""

    name: str
    size: int = 0
    read: Callable[[], bytes] | None = field(default=None, repr=False)
    """Set for a file. A link or a device has neither this nor `children`."""
    children: Callable[[], list[Entry]] | None = field(default=None, repr=False)
    """Set for a folder."""


@dataclass(frozen=True)
class RosterRow:
    student: Student
    group: str
    cells: Mapping[str, str]
    """The whole row, by heading in lower case with only its letters and digits."""
    where: str
    """The file and line, for messages."""


@dataclass(frozen=True)
class Parcel:
    """One attempt as a download presents it, before it is matched with the roster.

    The fields from `submitted_at` on are those of `HandIn`.
    """

    source: str
    senders: tuple[Student, ...]
    """Who the download says it is from. One with no `keys` can only be a group's name."""
    entries: tuple[Entry, ...]
    """Under the names that the student gave them."""
    ambiguity: str = ""
    submitted_at: datetime | None = None
    late: bool | None = None
    extended_to: datetime | None = None
    draft: bool = False
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class DownloadFormat:
    id: str
    recognises: Callable[[Sequence[Entry]], bool]
    """Whether a folder with these entries is such a download."""
    read: Callable[
        [Sequence[Entry], Sequence[RosterRow], tzinfo | None], Iterable[Parcel | Unmatched | str]
    ]
    """Takes the entries, the roster, and the zone of times that name none. A string in the
    result is a note on the download as a whole."""


@dataclass(frozen=True)
class ExportFormat:
    id: str
    write: Callable[[Any], bytes | Mapping[str, bytes]]
    """Takes a `rlbench.reports.exports.request.Request`. Returns one file, or several by name."""
    for_students: bool = False
    """If so, unreleased hidden tasks are taken out of the grades before it sees them."""
