"""The gradebook's tables. A change here needs a migration.

Nothing that can be derived is stored: a grade is worked out when it is reported, from the
student's attempts, their results, the assignment's current version and any adjustments.
"""

import re
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Dialect,
    Float,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
)


class Moment(TypeDecorator[datetime]):
    """ISO 8601 text, since SQLite's own time type drops the offset."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> str | None:
        return None if value is None else value.isoformat()

    def process_result_value(self, value: str | None, dialect: Dialect) -> datetime | None:
        return None if value is None else datetime.fromisoformat(value)


class Words(TypeDecorator[str]):
    """Text from a download or a command line. PostgreSQL holds no NUL, and UTF-8 no surrogate."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and re.sub("[\0\ud800-\udfff]", "\ufffd", value)


def _id() -> Column[int]:
    return Column("id", Integer, primary_key=True)


def _required(name: str, *kind: Any, **options: Any) -> Column[Any]:
    return Column(name, *kind, nullable=False, **options)


def _now(name: str) -> Column[datetime]:
    return _required(name, Moment, default=lambda: datetime.now(UTC))


metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

# One row, made with the database. Every graded seed derives from the secret.
course = Table("course", metadata, _id(), _required("secret", LargeBinary))

assignments = Table(
    "assignments",
    metadata,
    _required("name", Text, primary_key=True),
    _required("released", JSON, default=list),  # names of hidden tasks that students may see
    _required("unmatched", JSON, default=list),  # of the last download
    Column("frozen_at", Moment),  # boards leave out what was received later
    Column("final_keys", JSON(none_as_null=True)),  # by open task: its results on fresh seeds
)

# Each form that an assignment has had. The highest number is in force.
versions = Table(
    "versions",
    metadata,
    _required("assignment", ForeignKey("assignments.name"), primary_key=True),
    _required("number", Integer, primary_key=True),
    _required("definition", JSON),
    _required("fingerprints", JSON),  # one per task
    _required("confined", Boolean),
    _required("release", Text),  # of rlbench
    _required("changes", JSON),  # the scores that changed when it came into force
    _now("created_at"),
)

# Per assignment, because an LMS may number its participants anew for each.
students = Table(
    "students",
    metadata,
    _id(),
    _required("assignment", ForeignKey("assignments.name")),
    _required("student_id", Text),
    _required("name", Words),
    _required("identifiers", JSON),
    UniqueConstraint("assignment", "student_id"),
)

sources = Table(
    "sources",
    metadata,
    _required("digest", Text, primary_key=True),
    _required("archive", LargeBinary),  # .tar.gz
)

attempts = Table(
    "attempts",
    metadata,
    _id(),
    _required("student", ForeignKey("students.id"), index=True),
    Column("source", ForeignKey("sources.digest")),
    Column("problem", Text),  # where there is no source, the student's state
    _required("reason", Words),
    _required("origin", Words),
    Column("submitted_at", Moment),
    Column("late", Boolean),
    Column("extended_to", Moment),
    _required("draft", Boolean),
    _required("members", JSON),
    _required("notes", JSON),
    _now("received_at"),
)

# A result belongs to code and a task, not to a student, so nothing is ever graded twice.
results = Table(
    "results",
    metadata,
    _id(),
    _required("task", Text),  # Version.keys
    _required("source", ForeignKey("sources.digest")),
    _required("status", Text),
    _required("score", Float),
    _required("verdict", JSON),
    _now("graded_at"),
    UniqueConstraint("task", "source"),
)

# The bulky parts of a result, which boards and sheets never load.
details = Table(
    "details",
    metadata,
    _required("result", ForeignKey("results.id"), primary_key=True),
    _required("document", LargeBinary),  # zlib, JSON: the review, and the curves' axes
    _required("per_seed", LargeBinary),  # zlib, little-endian float32, seeds × points
)

# Rows are only added. A student's last one of each kind holds; a null value withdraws it.
adjustments = Table(
    "adjustments",
    metadata,
    _id(),
    _required("student", ForeignKey("students.id"), index=True),
    _required("kind", Text),
    Column("value", JSON(none_as_null=True)),
    _required("reason", Words),
    _now("created_at"),
)

# For the server. A student's token serves every assignment of the course.
tokens = Table(
    "tokens",
    metadata,
    _id(),
    _required("digest", Text, unique=True),  # SHA-256
    Column("student", JSON(none_as_null=True)),  # null for the instructor
    _now("issued_at"),
    Column("revoked_at", Moment),
)
