"""The tokens by which the server knows its users. Only their digests are stored."""

import hashlib
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from rlbench.contracts.errors import InputError
from rlbench.contracts.submission import Student
from rlbench.gradebook import Gradebook
from rlbench_db.tables import tokens

_valid = tokens.c.revoked_at.is_(None)


@dataclass(frozen=True)
class Holder:
    student: Student | None
    """None for the instructor."""
    issued_at: datetime
    revoked_at: datetime | None


@contextmanager
def issuing(book: Gradebook, roster: Sequence[Student]) -> Iterator[dict[Student, str]]:
    """New tokens for those who never had one. None is stored if the block fails to save them."""
    with book.database.writing() as db:
        known = {name for _, h in _latest(db) if h.student for name in _identifiers(h.student)}
        new = [s for s in dict.fromkeys(roster) if known.isdisjoint(_identifiers(s))]
        yield {student: _issue(db, student) for student in new}


def renew(book: Gradebook, who: str | None) -> str:
    """A token in place of a student's, or with None, of the instructor's."""
    with book.database.writing() as db:
        return _issue(db, _revoke(db, who))


def revoke(book: Gradebook, who: str | None) -> None:
    with book.database.writing() as db:
        _revoke(db, who)


def holder_of(book: Gradebook, token: str) -> Holder | None:
    with book.database.reading() as db:
        row = db.execute(tokens.select().filter_by(digest=_digest(token)).where(_valid)).first()
    return _holder(row) if row else None


def holders(book: Gradebook) -> list[Holder]:
    """Each person's last token."""
    with book.database.reading() as db:
        return [holder for _, holder in _latest(db)]


def _issue(db: sa.Connection, student: Student | None) -> str:
    token = f"rlb_{secrets.token_hex(20)}"  # too many to try, so a fast digest is safe
    db.execute(tokens.insert(), {"digest": _digest(token), "student": student and asdict(student)})
    return token


def _revoke(db: sa.Connection, who: str | None) -> Student | None:
    everyone = [(row, holder.student) for row, holder in _latest(db)]
    found = [(row, student) for row, student in everyone if (student and student.id) == who]
    if who is not None and not found:
        sought = who.strip().casefold()
        found = [
            (row, student)
            for row, student in everyone
            if student and sought in map(str.casefold, (student.name, *student.keys.values()))
        ]
        if len(found) != 1:
            problem = (
                f"fits {len(found)} students; use an id" if found else "was never given a token"
            )
            raise InputError(f"{who!r} {problem}. `rlbench tokens list` shows who was")
    for row, student in found:
        now = datetime.now(UTC)
        db.execute(tokens.update().filter_by(id=row).where(_valid), {"revoked_at": now})
        return student
    return None


def _latest(db: sa.Connection) -> list[tuple[int, Holder]]:
    rows = db.execute(tokens.select().order_by(tokens.c.id))
    return list({r.student and r.student["id"]: (r.id, _holder(r)) for r in rows}.values())


def _holder(row: sa.Row[Any]) -> Holder:
    return Holder(row.student and Student(**row.student), row.issued_at, row.revoked_at)


def _identifiers(student: Student) -> set[tuple[str, str]]:
    return {("id", student.id), *student.keys.items()}


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
