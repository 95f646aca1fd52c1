"""Gradescope's "Export submissions": a folder each, and a YAML file that says whose it is."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, tzinfo
from typing import Any

lazy import yaml
lazy from dateutil import parser

from rlbench.contracts.errors import InputError
from rlbench.contracts.formats import Entry, Parcel, RosterRow
from rlbench.contracts.submission import Student, Unmatched
from rlbench.intake.entries import MB

METADATA = "submission_metadata.yml"
MAX_METADATA = 500 * MB


def recognises(entries: Sequence[Entry]) -> bool:
    return any(entry.name == METADATA for entry in entries)


def read(
    entries: Sequence[Entry], roster: Sequence[RosterRow], timezone: tzinfo | None
) -> Iterator[Parcel | Unmatched | str]:
    folders = {entry.name: entry for entry in entries}
    records = _records(folders.pop(METADATA, None))
    people = {person for _, submitters in records.values() for person in submitters}
    # Students may type their own id, so one that two of them share identifies neither.
    uses = Counter(number for _, number, _ in people)
    for name, (time, submitters) in records.items():
        senders = []
        for full_name, number, email in submitters:
            keys = {"number": number if uses[number] == 1 else "", "email": email}
            keys = {kind: value for kind, value in keys.items() if value}
            senders.append(Student(next(iter(keys.values()), name), full_name, keys))
        folder = folders.pop(name, None)
        if not senders:
            yield Unmatched(name, f"{METADATA} names nobody for it")
        elif folder:
            yield Parcel(name, tuple(senders), (folder,), submitted_at=time)
        else:
            yield Parcel(name, tuple(senders), (), f"the download lacks {name}", submitted_at=time)
    yield from (Unmatched(name, f"{METADATA} does not list it") for name in folders)
    yield "Gradescope's export does not record extensions."


def _records(metadata: Entry | None) -> dict[str, tuple[datetime, list[tuple[str, str, str]]]]:
    """By folder: the time, and each submitter's name, id and email."""
    if not (metadata and metadata.read and metadata.size <= MAX_METADATA):
        raise InputError(f"the export needs a {METADATA} of at most {MAX_METADATA // MB} MB")
    # Exports have had an end-of-document mark between two entries.
    text = re.sub(rb"(?m)^\.\.\.[ \t\r]*$", b"", metadata.read())
    try:
        # The base loader keeps every value as text; another would read 0012345 as octal.
        document = yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError as error:
        raise InputError(f"{METADATA}: {error}") from None
    if not isinstance(document, dict):
        raise InputError(f"{METADATA} lists no submissions")
    records = {}
    for name, record in document.items():
        try:
            time = parser.parse(record[":created_at"])
            submitters = [
                (_text(person, ":name"), _text(person, ":sid"), _text(person, ":email"))
                for person in record[":submitters"]
            ]
        except KeyError, TypeError, ValueError, AttributeError, OverflowError:
            raise InputError(f"{METADATA}: {name} needs :submitters and :created_at") from None
        records[name] = time.replace(tzinfo=time.tzinfo or UTC), submitters
    return records


def _text(person: Any, key: str) -> str:
    value: str = person.get(key, "").strip()
    return "" if value in ("~", "null") else value
