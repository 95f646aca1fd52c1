"""Folders and archives as trees of entries. Nothing is unpacked to disk and no link is followed."""

import gzip
import io
import lzma
import re
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from rlbench.contracts.errors import InputError
from rlbench.contracts.formats import Entry
from rlbench.contracts.submission import Ambiguous, Refused

Member = tuple[list[str], Entry]
"""An entry of an archive, with the parts of its path."""

MB = 2**20
MAX_UNPACKED = 100 * MB
MAX_MEMBERS = 100_000

ARCHIVE = re.compile(r"\.(zip|tgz|tar(?:-\d+)?(?:\.gz|\.xz)?)$", re.IGNORECASE)
_LITTER = re.compile(
    r"\..*|__MACOSX|__pycache__|node_modules|site-packages|Thumbs\.db|desktop\.ini|~\$.*|.*~",
    re.IGNORECASE,
)
_DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    NotImplementedError,
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
)


def on_disk(path: Path) -> Entry:
    """The entry that a user names. Only here may a link lead somewhere."""
    try:
        return _at(path.resolve(strict=True), path.name or path.resolve().name)
    except (OSError, RuntimeError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', error)}") from None


def unpack(
    name: str, source: Path | bytes, spend: Callable[[int], None] = lambda size: None
) -> list[Entry]:
    """The top level of an archive. `spend` hears how many bytes had to be unpacked at once."""
    with _reading(name):
        if name.lower().endswith(".zip"):
            return _level(list(_zip_members(name, source)))
        return _level(list(_tar_members(name, source, spend)))


def _at(path: Path, name: str) -> Entry:
    def read() -> bytes:
        with _reading(name):
            return path.read_bytes()

    def children() -> list[Entry]:
        with _reading(name):
            return _tidy(_at(child, child.name) for child in path.iterdir())

    name = _composed(name.encode(errors="replace").decode())
    status = path.lstat()
    if stat.S_ISDIR(status.st_mode):
        return Entry(name, children=children)
    return Entry(name, status.st_size, read if stat.S_ISREG(status.st_mode) else None)


def _zip_members(name: str, source: Path | bytes) -> Iterator[Member]:
    archive = zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source)

    def read(member: zipfile.ZipInfo) -> bytes:
        if member.flag_bits & 0x1:
            raise Refused(f"{name} needs a password; hand it in without one")
        # zipfile bounds what one read unpacks only for these two methods.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Refused(f"{name} is compressed in an unusual way; make an ordinary zip")
        with _reading(name), archive.open(member) as file:
            return file.read(member.file_size + 1)

    for member in _counted(name, archive.infolist()):
        path = member.filename
        if not member.flag_bits & 0x800:  # macOS writes UTF-8 names without saying so
            with suppress(UnicodeError):
                path = path.encode("cp437").decode()
        if path.endswith(("/", "\\")):
            yield _member(path, Entry("", children=list))
        elif stat.S_ISLNK(member.external_attr >> 16):
            yield _member(path, Entry(""))
        else:
            yield _member(path, Entry("", member.file_size, partial(read, member)))


def _tar_members(name: str, source: Path | bytes, spend: Callable[[int], None]) -> Iterator[Member]:
    # A tar has no index, so even listing it means unpacking it.
    with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file:
        packing = name.lower().rpartition(".")[2]
        opener = {"gz": gzip.open, "tgz": gzip.open, "xz": lzma.open}.get(packing)
        data = (opener(file) if opener else file).read(MAX_UNPACKED + 1)  # type: ignore[operator]
    if len(data) > MAX_UNPACKED:
        raise Refused(f"{name} unpacks to more than {MAX_UNPACKED // MB} MB")
    spend(len(data))

    def read(member: tarfile.TarInfo) -> bytes:
        return bytes(data[member.offset_data : member.offset_data + member.size])

    with tarfile.open(fileobj=io.BytesIO(data), mode="r:", errors="replace") as archive:
        for member in _counted(name, archive):
            if member.isdir():
                yield _member(member.name, Entry("", children=list))
            else:
                plain = member.isfile() and not member.issparse()
                reader = partial(read, member) if plain else None
                yield _member(member.name, Entry("", member.size, reader))


def _counted[Item](name: str, members: Iterable[Item]) -> Iterator[Item]:
    for count, member in enumerate(members):
        if count == MAX_MEMBERS:
            raise Refused(f"{name} holds more than {MAX_MEMBERS:,} entries")
        yield member


def _member(path: str, entry: Entry) -> Member:
    # A leading slash means nothing here. ".." stays, and whoever enters it is refused.
    return [part for part in re.split(r"[/\\]", _composed(path)) if part not in ("", ".")], entry


def _level(members: list[Member]) -> list[Entry]:
    """One level of the tree that the members' paths spell."""
    files: list[Entry] = []
    folders: defaultdict[str, list[Member]] = defaultdict(list)
    for parts, entry in members:
        if len(parts) == 1 and not entry.children:
            files.append(replace(entry, name=parts[0]))
        elif parts:
            folders[parts[0]].append((parts[1:], entry))
    return _tidy(
        files + [Entry(name, children=partial(_level, inside)) for name, inside in folders.items()]
    )


def _tidy(entries: Iterable[Entry]) -> list[Entry]:
    """In order, and without what tools leave behind, a virtual environment included."""
    found = sorted(entries, key=lambda entry: entry.name)
    if any(entry.name == "pyvenv.cfg" for entry in found):
        found = [e for e in found if e.name.lower() not in ("bin", "scripts", "lib", "share")]
    return [entry for entry in found if entry.name == ".." or not _LITTER.fullmatch(entry.name)]


def _composed(name: str) -> str:
    """macOS stores an accent apart from its letter."""
    return unicodedata.normalize("NFC", name)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except PermissionError:  # the instructor's to mend, so it must not cost the student
        raise Ambiguous(f"{name} cannot be read: permission denied") from None
    except _DAMAGE as error:
        raise Refused(f"{name} is damaged or not what its name says: {error}") from None
