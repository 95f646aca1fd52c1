"""Opens a database, creating or upgrading it, and runs transactions on it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError

lazy from rlbench_db.migrations import upgrade

HEAD = "0001"
"""The newest migration. Knowing it here spares an import of Alembic on every command."""
VERSION_TABLE = "rlbench_version"
LOCK_WAIT_SECONDS = 60
POSTGRESQL_LOCK = int.from_bytes(b"rlbench", "big")


class DatabaseError(Exception):
    """The database cannot be used. The message names it and says why."""


class Database:
    def __init__(self, location: str | Path, create: bool = False) -> None:
        """`location` is a SQLite file's path, or a SQLAlchemy URL."""
        try:
            url = _url(str(location))
            self._is_sqlite = url.get_backend_name() == "sqlite"
            self.name = (url.database or "") if self._is_sqlite else _without_password(url)
            self.engine = self._sqlite(url, create) if self._is_sqlite else _server(url)
        except (ArgumentError, ValueError, ImportError) as error:
            raise DatabaseError(f"cannot use that database URL: {error}") from None
        try:
            self._make_current(create)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """A transaction that sees one state of the database throughout."""
        with self._connect() as connection:
            if self._is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """A transaction with no other writer, so what it reads stays true until it commits."""
        with self._connect() as connection:
            if self._is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(POSTGRESQL_LOCK)))
            yield connection
            connection.commit()

    @contextmanager
    def _connect(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            # A full disk, a lost server or a damaged file. The other kinds are faults of ours.
            if type(error) in (OperationalError, sa.exc.DatabaseError):
                raise DatabaseError(f"{self.name}: {error.orig}") from None
            raise

    def _sqlite(self, url: sa.URL, create: bool) -> sa.Engine:
        if self.name in ("", ":memory:"):
            raise DatabaseError("a gradebook must be a file: one in memory would lose its grades")
        path = Path(self.name)
        try:
            if path.is_dir():
                raise DatabaseError(f"{path} is a folder. Name a file, such as rlbench.db")
            if not path.exists() or path.stat().st_size <= 1:  # empty, to SQLite
                if not create:
                    raise self._absent()
                # It holds the secret and every grade. SQLite gives its side files the same mode.
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch(mode=0o600)
                path.chmod(0o600)
        except OSError as error:
            raise DatabaseError(f"{path}: {error.strerror}") from None
        arguments = {"timeout": LOCK_WAIT_SECONDS, "isolation_level": None}
        engine = sa.create_engine(url, connect_args=arguments, hide_parameters=True)

        @sa.event.listens_for(engine, "connect")
        def enforce_foreign_keys(connection: Any, record: Any) -> None:
            connection.execute("PRAGMA foreign_keys = ON")

        return engine

    def _make_current(self, create: bool) -> None:
        with self.reading() as connection:
            version = self._version(connection)
        if version is None and not create:
            raise self._absent()
        if version != HEAD:
            with self.writing() as connection:
                upgrade(connection)
        if create and self._is_sqlite:
            # Lets readers and a writer work at once. If the file is busy, the next opening sets it.
            with self._connect() as connection, suppress(OperationalError):
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")

    def _version(self, connection: sa.Connection) -> str | None:
        """The last migration applied, or None for an empty database."""
        names = sa.inspect(connection).get_table_names()
        if not names:
            return None
        if VERSION_TABLE not in names:
            raise DatabaseError(f"{self.name} is another program's database, not a gradebook")
        version = str(connection.scalar(sa.text(f"SELECT version_num FROM {VERSION_TABLE}")))
        if version > HEAD:
            raise DatabaseError(f"{self.name} was written by a newer rlbench. Upgrade rlbench")
        return version

    def _absent(self) -> DatabaseError:
        return DatabaseError(
            f"there is no gradebook at {self.name}. `rlbench grade` makes one; --db names another"
        )


def _url(location: str) -> sa.URL:
    if "://" in location:
        url = sa.make_url(location)
        # libpq and hosting services also write it short, which SQLAlchemy does not know.
        return url.set(drivername="postgresql") if url.drivername == "postgres" else url
    return sa.URL.create("sqlite", database=str(Path(location).expanduser()))


def _without_password(url: sa.URL) -> str:
    plain = url.set(drivername=url.get_backend_name())
    return plain.difference_update_query(["password"]).render_as_string()


def _server(url: sa.URL) -> sa.Engine:
    if url.get_backend_name() != "postgresql":
        raise DatabaseError(f"a gradebook needs SQLite or PostgreSQL, not {url.drivername}")
    if url.get_driver_name() == "psycopg" and not find_spec("psycopg"):
        raise DatabaseError('PostgreSQL needs its driver: pip install "psycopg[binary]"')
    return sa.create_engine(url, hide_parameters=True, pool_pre_ping=True)
