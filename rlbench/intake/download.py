"""Reads a whole class: finds the download's format and gives each parcel to its students."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import tzinfo
from functools import partial
from pathlib import Path

from rlbench.contracts.errors import InputError, unknown
from rlbench.contracts.formats import DownloadFormat, Entry, Parcel, RosterRow
from rlbench.contracts.submission import Ambiguous, Files, HandIn, Intake, Student, Unmatched
from rlbench.intake.entries import ARCHIVE, on_disk, unpack
from rlbench.intake.matching import Directory
from rlbench.intake.roster import read_roster
from rlbench.intake.submission import MAX_DEPTH, is_submission, read_entries
lazy from rlbench.registry import installed

PLAIN = "folders"


def read_class(
    source: Path | str,
    roster: Path | str | None = None,
    timezone: tzinfo | None = None,
    format: str | None = None,
) -> Intake:
    """The students and hand-ins in a folder or an archive. No submission is opened yet.

    `timezone` is that of times that name none; without it, they are left unknown.
    """
    rows = list(read_roster(Path(roster)).rows.values()) if roster else []
    kind, entries, beside = _locate(Path(source), format)
    found = list(kind.read(entries, rows, timezone))
    parcels = [item for item in found if isinstance(item, Parcel)]
    if not parcels:
        raise InputError(
            f"{source} holds no submissions: expected a folder, a .py file, a notebook or an "
            "archive for each student, or an LMS's download"
        )
    delivery = _Delivery(rows)
    for parcel in parcels:
        delivery.deliver(parcel)
    if not (hand_ins := delivery.hand_ins()):
        raise InputError(
            f"nothing in {source} matches a student in {roster}, starting with "
            f"{parcels[0].source!r}. Are both from this assignment?"
        )
    unmatched = beside + [item for item in found if isinstance(item, Unmatched)]
    return Intake(
        format=kind.id,
        students=tuple(sorted(delivery.students.values(), key=lambda student: student.id)),
        hand_ins=tuple(hand_ins),
        unmatched=tuple(unmatched + delivery.unmatched),
        notes=tuple(dict.fromkeys(item for item in found if isinstance(item, str))),
    )


def _locate(
    source: Path, format: str | None
) -> tuple[DownloadFormat, list[Entry], list[Unmatched]]:
    """The format, the entries of the folder that is the download, and what lies around that."""
    formats = {id: f for id, f in installed().formats.items() if isinstance(f, DownloadFormat)}
    if format:
        short = {id.removesuffix("-download"): id for id in formats}
        if (format := short.get(format, format)) not in formats:
            raise unknown("download format", format, short)
    top = on_disk(source)
    if top.children:
        entries = top.children()
    elif ARCHIVE.search(top.name):
        entries = unpack(top.name, source)
    else:
        raise InputError(f"{source} is neither a folder nor a zip or tar archive")

    levels: list[tuple[list[Entry], list[Unmatched]]] = [(entries, [])]
    for _ in range(MAX_DEPTH):
        entries, beside = levels[-1]
        inner = [entry for entry in entries if is_submission(entry)]
        if len(inner) != 1 or not inner[0].children:
            break
        outside = [Unmatched(e.name, "it lies outside the download") for e in entries if e.read]
        levels.append((inner[0].children(), beside + outside))
    for entries, beside in levels:
        for kind in [formats[format]] if format else formats.values():
            if kind.recognises(entries):
                return kind, entries, beside
    # Zipping a folder wraps it. A folder that holds a single file is a class of one.
    wrapped = not top.children and len(levels) > 1 and len(levels[1][0]) > 1
    return formats[format or PLAIN], *levels[wrapped]


class _Delivery:
    """Decides whose each parcel is. Where that is in doubt, nobody is graded on a guess."""

    def __init__(self, rows: Sequence[RosterRow]) -> None:
        self.students = {row.student.id: row.student for row in rows}
        self.unmatched: list[Unmatched] = []
        self._directory = Directory(self.students.values(), rows) if rows else None
        self._parcels: list[tuple[Parcel, list[str]]] = []
        self._claims: defaultdict[str, list[tuple[Parcel, Student]]] = defaultdict(list)

    def deliver(self, parcel: Parcel) -> None:
        owners: dict[str, Student] = {}
        for sender in parcel.senders:
            students, together = self._identify(sender)
            if not students:
                who = " ".join(dict.fromkeys(filter(None, [sender.name, sender.id])))
                self.unmatched.append(Unmatched(parcel.source, f"{who} is not on the roster"))
            elif len(students) > 1 and not together:
                ids = " or ".join(student.id for student in students)
                parcel = replace(parcel, ambiguity=f"{parcel.source} could be from {ids}")
            elif not together:  # remember how the download knows them
                known = self.students.get(students[0].id, students[0])
                self.students[known.id] = replace(known, keys={**sender.keys, **known.keys})
            owners |= {student.id: sender for student in students}
        self._parcels.append((parcel, list(owners)))
        for id, sender in owners.items():
            self._claims[id].append((parcel, sender))

    def hand_ins(self) -> list[HandIn]:
        hand_ins = []
        torn = set()
        for id, claims in self._claims.items():
            attempts = all(p.submitted_at and sender == claims[0][1] for p, sender in claims)
            if len(claims) > 1 and not attempts:
                torn.add(id)
                sources = " and ".join(parcel.source for parcel, _ in claims)
                doubt = next((parcel.ambiguity for parcel, _ in claims if parcel.ambiguity), "")
                reason = doubt or f"{sources} could each be this student's; keep one"
                hand_ins.append(HandIn((id,), sources, partial(_load, (), reason)))
        for parcel, owners in self._parcels:
            if students := tuple(id for id in owners if id not in torn):
                hand_ins.append(
                    HandIn(
                        students=students,
                        source=parcel.source,
                        load=partial(_load, parcel.entries, parcel.ambiguity),
                        submitted_at=parcel.submitted_at,
                        late=parcel.late,
                        extended_to=parcel.extended_to,
                        draft=parcel.draft,
                        notes=parcel.notes,
                    )
                )
        return sorted(
            hand_ins, key=lambda h: (h.submitted_at.timestamp() if h.submitted_at else 0, h.source)
        )

    def _identify(self, sender: Student) -> tuple[list[Student], bool]:
        """Who the sender may be, and whether those are a group rather than alternatives."""
        if not self._directory:
            return [sender], False
        students = self._directory.by_key(sender)
        group = self._directory.group(sender)
        # Canvas files a group's work under the group's name and one member's id.
        if group and (not students or ("folder" not in sender.keys and students[0] in group)):
            return group, True
        return students or self._directory.by_name(sender), False


def _load(entries: Sequence[Entry], ambiguity: str) -> Files:
    if ambiguity:
        raise Ambiguous(ambiguity)
    return read_entries(entries)
