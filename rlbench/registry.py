"""Finds what plugins offer. A broken plugin is reported by name and stops nothing else."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import pluggy

from rlbench import hookspecs
from rlbench.contracts.agent import Agent, Planner, Solver
from rlbench.contracts.algorithm import Algorithm
from rlbench.contracts.assignment import Assignment
from rlbench.contracts.environment import Environment
from rlbench.contracts.errors import InputError, read_toml, unknown, validated
from rlbench.contracts.wrapper import Wrapper


class Catalogue[Item](dict[str, Item]):
    """Items of one kind by id, and the plugin that each came from."""

    def __init__(self, kind: str, problems: list[str]) -> None:
        self.kind, self.problems = kind, problems
        self.plugins: dict[str, str] = {}

    def __missing__(self, name: str) -> Item:
        causes = (f"Perhaps because {problem}" for problem in self.problems)
        raise InputError("\n".join([str(unknown(self.kind, name, self)), *causes]))


class Registry:
    def __init__(self, extra: Mapping[str, object] | None = None) -> None:
        """Load the installed plugins, and then the `extra` ones."""
        self.problems: list[str] = []
        self._manager = pluggy.PluginManager("rlbench")
        self._manager.add_hookspecs(hookspecs)
        # Ours first, so that a clashing id never displaces a built-in and changes a grade.
        for entry in sorted(
            entry_points(group="rlbench"),
            key=lambda entry: (not entry.dist or entry.dist.name != "rlbench", entry.name),
        ):
            self._register(entry.name, entry.load)
        for name, plugin in (extra or {}).items():
            self._register(name, lambda plugin=plugin: plugin)  # type: ignore[misc]

    @property
    def plugins(self) -> list[str]:
        return [name for name, _ in self._manager.list_name_plugin()]

    @cached_property
    def environments(self) -> Catalogue[type[Environment]]:
        return self._collect("environment", _identify_environment)

    @cached_property
    def agents(self) -> Catalogue[type[Solver]]:
        """Those on offer, and each algorithm's reference."""
        agents = self._collect("agent", _identify_agent)
        for name, algorithm in self.algorithms.items():
            agents.setdefault(name, algorithm.reference)
            agents.plugins.setdefault(name, self.algorithms.plugins[name])
        return agents

    @cached_property
    def algorithms(self) -> Catalogue[Algorithm]:
        return self._collect("algorithm", lambda item: _by_id(Algorithm.model_validate(item)))

    @cached_property
    def assignments(self) -> Catalogue[Assignment]:
        return self._collect("assignment", lambda item: _by_id(Assignment.model_validate(item)))

    @cached_property
    def figures(self) -> Catalogue[Any]:
        return self._collect("figure", _by_id)

    @cached_property
    def formats(self) -> Catalogue[Any]:
        return self._collect("format", _by_id)

    def environment(
        self, name: str, settings: Mapping[str, Any] | None = None, folder: Path = Path()
    ) -> Environment:
        """An environment by id, by `id:name` (`gym:Taxi-v4`, or a `Wrapper`), or by a TOML file.

        The result's `id` and fields rebuild it anywhere, without the file.
        """
        settings = dict(settings or {})
        prefix, _, wrapped = name.partition(":")
        if wrapped and issubclass(kind := self.environments.get(prefix, Environment), Wrapper):
            keys = (kind.model_fields.keys() - Wrapper.model_fields.keys()) & settings.keys()
            own = {key: settings.pop(key) for key in sorted(keys)}
            world = self.environment(wrapped, settings, folder)
            return validated(kind, {"world": world.id, "settings": world.written()} | own, prefix)
        if name.lower().endswith(".toml") or (folder / name).is_file():
            if name not in self.environments:
                written = read_toml(folder / name)
                return validated(self._kind_of(written, name), written | settings, name)
        elif ":" in name:
            name, _, settings["name"] = name.partition(":")
        return validated(self.environments[name], settings, name)

    def layers(self, name: str, settings: Mapping[str, Any]) -> list[type[Environment]]:
        """The class that an id names, followed by those of the worlds that it wraps."""
        kind = self.environments[name]
        if not issubclass(kind, Wrapper):
            return [kind]
        wrapper = validated(kind, settings, name)
        return [kind, *self.layers(wrapper.world, wrapper.settings)]

    def _kind_of(self, written: dict[str, Any], file: str) -> type[Environment]:
        """The environment that a file sets up: the one that it names, or that its keys fit best."""
        if "environment" in written:
            return self.environments[str(written.pop("environment"))]
        templates = [
            kind
            for kind in self.environments.values()
            if any(field.is_required() for field in kind.model_fields.values())
        ]
        if not any(written.keys() & kind.model_fields.keys() for kind in templates):
            raise InputError(f"{file} is not a world: it has no map, transitions or environment")
        return max(templates, key=lambda kind: len(written.keys() & kind.model_fields.keys()))

    def _register(self, name: str, load: Callable[[], object]) -> None:
        try:
            plugin = load()
            if self._manager.has_plugin(name):
                name = f"{name} ({getattr(plugin, '__name__', 'again')})"
            self._manager.register(plugin, name)
            self._manager.check_pending()
        except (Exception, SystemExit) as error:
            self._manager.unregister(name=name)
            self.problems.append(f"plugin {name!r} did not load: {_describe(error)}")

    def _collect[Item](
        self, kind: str, identify: Callable[[Any], tuple[str, Item]]
    ) -> Catalogue[Item]:
        catalogue = Catalogue[Item](kind, self.problems)
        for plugin, offered in self._offers(f"rlbench_{kind}s"):
            try:
                name, item = identify(offered)
            except Exception as error:
                self.problems.append(f"plugin {plugin!r} has a bad {kind}: {_describe(error)}")
                continue
            if name in catalogue:
                self.problems.append(
                    f"plugins {catalogue.plugins[name]!r} and {plugin!r} both define the {kind} "
                    f"{name!r}; the first is used"
                )
            else:
                catalogue[name], catalogue.plugins[name] = item, plugin
        return catalogue

    def _offers(self, hook: str) -> Iterator[tuple[str, Any]]:
        """Calls plugins one at a time, since pluggy's own call ends at the first that raises."""
        for implementation in getattr(self._manager.hook, hook).get_hookimpls():
            plugin = implementation.plugin_name
            try:
                yield from ((plugin, item) for item in implementation.function())
            except (Exception, SystemExit) as error:
                self.problems.append(f"plugin {plugin!r} failed in {hook}: {_describe(error)}")


@cache
def installed() -> Registry:
    """The registry of the installed plugins."""
    return Registry()


def _describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def _by_id(item: Any) -> tuple[str, Any]:
    if not isinstance(getattr(item, "id", None), str):
        raise TypeError(f"{item!r} has no id")
    return item.id, item


def _identify_environment(item: Any) -> tuple[str, type[Environment]]:
    kind = type(item) if isinstance(item, Environment) else item
    if not (inspect.isclass(kind) and issubclass(kind, Environment)):
        raise TypeError(f"{item!r} is not an Environment subclass")
    if item is not kind and item.model_fields_set:
        raise TypeError(f"{item!r} has settings, which would be lost: make them defaults")
    if kind.model is Environment.model and kind.simulator is Environment.simulator:
        raise TypeError(f"{kind.__name__} defines neither model nor simulator")
    return _by_id(kind)


def _identify_agent(item: Any) -> tuple[str, type[Solver]]:
    if not (inspect.isclass(item) and issubclass(item, Agent | Planner)):
        raise TypeError(f"{item!r} is not an Agent or Planner subclass")
    if not isinstance(getattr(item, "algorithm", None), str):
        raise TypeError(f"{item.__name__} does not name its algorithm")
    return item.algorithm, item
