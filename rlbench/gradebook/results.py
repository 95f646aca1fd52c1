"""Stores source code and its results."""

import hashlib
import io
import json
import tarfile
import zlib
from collections.abc import Iterable, Mapping
from typing import Any

import sqlalchemy as sa
lazy import numpy as np

from rlbench.contracts.results import TaskResult
from rlbench.contracts.submission import Files
from rlbench_db.tables import details, results, sources

judged = results.c.status != "grader-error"
BUILT_IN = "built-in:"  # with an algorithm's id, it stands for the digest of a baseline's source
of_baselines = results.c.source.startswith(BUILT_IN)


def store_files(db: sa.Connection, files: Mapping[str, bytes]) -> str:
    """Returns the digest by which they are stored."""
    listing = {path: hashlib.sha256(content).hexdigest() for path, content in files.items()}
    digest = hashlib.sha256(json.dumps(listing, sort_keys=True).encode()).hexdigest()
    if not db.scalar(sa.select(sources.c.digest).filter_by(digest=digest)):
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:gz") as archive:
            for path, content in sorted(files.items()):
                entry = tarfile.TarInfo(path)
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
        db.execute(sources.insert(), {"digest": digest, "archive": packed.getvalue()})
    return digest


def load_files(db: sa.Connection, digest: str) -> Files:
    packed = db.execute(sa.select(sources.c.archive).filter_by(digest=digest)).scalar_one()
    with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
        return {e.name: file.read() for e in archive if (file := archive.extractfile(e))}


def store_result(db: sa.Connection, source: str, key: str, result: TaskResult) -> None:
    """A judged result is final. Only a grader error gives way to a later one."""
    where = {"source": source, "task": key}
    db.execute(results.delete().filter_by(**where).where(~judged))
    if db.scalar(sa.select(results.c.id).filter_by(**where)):
        return
    verdict = result.model_dump(exclude={"curves", "review", "mistakes"}, exclude_defaults=True)
    row = where | {"status": result.status, "score": result.score, "verdict": verdict}
    stored = db.scalar(results.insert().returning(results.c.id), row)
    if result.status != "grader-error" and (result.curves or result.review):
        db.execute(details.insert(), {"result": stored} | _pack(result))


def store_baseline(db: sa.Connection, algorithm: str, key: str, result: TaskResult) -> None:
    source = BUILT_IN + algorithm
    if not db.scalar(sa.select(sources.c.digest).filter_by(digest=source)):
        db.execute(sources.insert(), {"digest": source, "archive": b""})
    store_result(db, source, key, result)


def load_verdicts(
    db: sa.Connection, keys: Iterable[str], which: sa.ColumnElement[bool] | None = None
) -> dict[tuple[str, str], str]:
    """Results without their curves and reviews, by (source, key), as JSON text."""
    query = sa.select(results.c.source, results.c.task, results.c.verdict.cast(sa.Text))
    if which is not None:
        query = query.where(which)
    rows = db.execute(query.where(results.c.task.in_(list(keys))))
    return {(source, key): verdict for source, key, verdict in rows}


def load_result(db: sa.Connection, source: str, key: str) -> TaskResult | None:
    """A whole result, with its curves and review."""
    query = sa.select(results.c.verdict, details.c.document, details.c.per_seed).outerjoin(details)
    row = db.execute(query.where(results.c.source == source, results.c.task == key)).first()
    if row is None:
        return None
    bulk = _unpack(row.document, row.per_seed) if row.document else {}
    return TaskResult.model_validate(row.verdict | bulk)


def _pack(result: TaskResult) -> dict[str, bytes]:
    document = result.model_dump(include={"curves", "review"})
    per_seed = document["curves"].pop("per_seed") if result.curves else []
    largest = np.finfo(np.float32).max  # a diverging agent goes beyond it
    numbers = np.clip(per_seed, -largest, largest).astype("<f4")
    return {
        "document": zlib.compress(json.dumps(document).encode()),
        "per_seed": zlib.compress(numbers.tobytes()),
    }


def _unpack(document: bytes, per_seed: bytes) -> Any:
    bulk = json.loads(zlib.decompress(document))
    if curves := bulk["curves"]:
        numbers = np.frombuffer(zlib.decompress(per_seed), "<f4")
        curves["per_seed"] = numbers.reshape(-1, len(curves["x"]) or 1).tolist()
    return bulk
