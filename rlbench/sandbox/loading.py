"""Imports a submission's modules, and finds the agents and planners that they offer."""

import importlib.util
import inspect
import linecache
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import Any, NamedTuple

import pluggy

from rlbench import hookspecs
from rlbench.contracts.afterstates import AfterstateAgent
from rlbench.contracts.agent import Agent, Planner
from rlbench.contracts.option_agent import OptionAgent
from rlbench.sandbox.faults import Breach, StudentError, printable
from rlbench.sandbox.interface import Discovery, Entry

MAX_NAME = 200

OwnName = Callable[[str], str | None]


class Offer(NamedTuple):
    """What one module offers."""

    entries: list[Entry]
    """The `algorithm` is empty for a class that names none."""
    bases: list[Entry]
    """The student's classes that those inherit from."""
    hooked: bool
    """Whether the module chose its entries itself, in an `rlbench_agents` hook."""


def modules(files: Iterable[str]) -> list[str]:
    """The files that are Python modules."""
    return sorted(file for file in files if file.endswith(".py"))


class Submission:
    """A folder of a student's modules."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._offers: dict[str, Offer] = {}
        self._classes: dict[Entry, type] = {}

    def own_name(self, path: str) -> str | None:
        inside = Path(path).is_relative_to(self.root)
        return Path(path).relative_to(self.root).as_posix() if inside else None

    def offer(self, file: str) -> Offer:
        if file not in self._offers:
            module = self._import(PurePosixPath(file))
            chosen = _from_hook(module)
            classes = _defined_in(module, self.own_name) if chosen is None else chosen
            entries = {entry_for(cls, self.own_name, file): cls for cls in classes}
            bases = {b for cls in classes for b in cls.__mro__[1:] if self.own_name(source_file(b))}
            self._classes |= entries
            self._offers[file] = Offer(
                list(entries),
                [entry_for(b, self.own_name, file) for b in bases],
                chosen is not None,
            )
        return self._offers[file]

    def find(self, entry: Entry) -> type:
        if entry not in self.offer(entry.module or entry.file).entries:
            raise Breach("plugin", f"the class {entry.name} is not there every time")
        return self._classes[entry]

    def _import(self, file: PurePosixPath) -> ModuleType:
        """Both `import helper` and `from . import helper` work, in any sub-folder."""
        path = self.root / file
        folders = [str(path.parent), str(self.root)]
        if path.with_name("__init__.py").exists():
            folders.reverse()
        sys.path[:] = dict.fromkeys(folders + sys.path)
        parts = (file.parent if file.stem == "__init__" else file.with_suffix("")).parts
        if (
            parts
            and "." not in "".join(parts)
            and str(self.root / file.parts[0]) in _homes(parts[0])
        ):
            return importlib.import_module(".".join(parts))
        # Its name is taken, as `random.py` is, or is no name at all.
        spec = importlib.util.spec_from_file_location(f"_submitted_{len(self._offers)}", path)
        assert spec
        assert spec.loader
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    def owns(self, module: str) -> bool:
        """Whether importing this name gives a module of the student's."""
        return any(map(self.own_name, _homes(module.partition(".")[0])))


def _homes(name: str) -> list[str]:
    """The file or the folders that importing a top-level name would give."""
    if name in sys.modules:
        spec = getattr(sys.modules[name], "__spec__", None)
    else:
        spec = importlib.util.find_spec(name)
    return list(spec.submodule_search_locations or [spec.origin or ""]) if spec else []


def entry_for(cls: type, own_name: OwnName, module: str = "") -> Entry:
    path = source_file(cls)
    file = own_name(path) or module
    algorithm = getattr(cls, "algorithm", None)
    return Entry(
        algorithm=printable(algorithm, keep="")[:MAX_NAME] if isinstance(algorithm, str) else "",
        name=printable(cls.__name__, keep="")[:MAX_NAME],
        file=file,
        line=_first_line(cls, path) if own_name(path) else 1,
        planner=issubclass(cls, Planner),
        module="" if module == file else module,
        afterstates=issubclass(cls, AfterstateAgent),
    )


def source_file(cls: type) -> str:
    if file := getattr(sys.modules.get(cls.__module__), "__file__", None):
        return str(file)
    # A notebook's class has no module file, but its methods know their cell.
    return next((f.__code__.co_filename for f in vars(cls).values() if inspect.isfunction(f)), "")


def _first_line(cls: type, path: str) -> int:
    """That of a class made by `exec` may lie outside the file."""
    line = vars(cls).get("__firstlineno__")
    return line if type(line) is int and 0 < line <= len(linecache.getlines(path)) else 1


def _is_solver(item: Any) -> bool:
    return issubclass(type(item), type) and (Agent in item.__mro__ or Planner in item.__mro__)


def _defined_in(module: ModuleType, own_name: OwnName) -> list[type]:
    found = [item for item in list(vars(module).values()) if _is_solver(item)]
    return [cls for cls in found if own_name(source_file(cls)) and not _is_unfinished_base(cls)]


def _is_unfinished_base(cls: Any) -> bool:
    """Such a class may carry the `algorithm` for the subclass that completes it."""
    blank = cls.solve is Planner.solve if Planner in cls.__mro__ else cls.learn is Agent.learn
    if OptionAgent in cls.__mro__ and cls.learn is OptionAgent.learn:
        blank = cls.learn_option is OptionAgent.learn_option
    heirs = [heir for heir in cls.__subclasses__() if heir.__module__ == cls.__module__]
    return inspect.isabstract(cls) or (blank and any("algorithm" not in vars(h) for h in heirs))


def _from_hook(module: ModuleType) -> list[type] | None:
    routines = filter(inspect.isroutine, list(vars(module).values()))
    if not any(hasattr(routine, "rlbench_impl") for routine in routines):  # as `hookimpl` marks it
        return None
    manager = pluggy.PluginManager("rlbench")
    manager.add_hookspecs(hookspecs)
    try:
        manager.register(module)
    except pluggy.PluginValidationError as error:
        raise Breach("plugin", str(error), getattr(module, "rlbench_agents", None)) from None
    if not (hooks := manager.hook.rlbench_agents.get_hookimpls()):
        return None
    classes = [item for offered in manager.hook.rlbench_agents() for item in offered]
    for item in classes:
        if not _is_solver(item):
            wrong = f"rlbench_agents gave {item!r}, which is not an Agent or Planner subclass"
            raise Breach("plugin", wrong, hooks[0].function)
    return classes


def combine(offers: Sequence[Offer], faults: Iterable[StudentError] = ()) -> Discovery:
    """What a whole submission offers, each class once. Where there is a hook, only it counts."""
    any_hook = any(offer.hooked for offer in offers)
    offered = [entry for offer in offers if offer.hooked == any_hook for entry in offer.entries]
    # A class that several modules import is best reached through the one that defines it.
    entries = dict.fromkeys(sorted(offered, key=lambda e: (e.file, e.line, e.module)))
    bases = {base for offer in offers for base in offer.bases}
    return Discovery(
        entries=[entry for entry in entries if entry.algorithm],
        faults=list(faults),
        unnamed=[entry for entry in entries if not entry.algorithm and entry not in bases],
    )
