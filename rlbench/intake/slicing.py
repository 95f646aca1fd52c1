"""Picks the statements of a notebook that its agents depend on.

A function sees a global's last value, as it would after "Run all". Statements that use an agent
are training, and are left out together with whatever is computed from them.
"""

import ast
import builtins
import copy
import re
import sys
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection

import rlbench
from rlbench.intake.effects import DEFINITIONS, Effects, Statement, effects_of, owner
from rlbench.intake.syntax import in_scope, is_hook, names_algorithm

_IMPORTS = ast.Import, ast.ImportFrom


def needed_statements(statements: list[Statement], siblings: Collection[str]) -> list[Statement]:
    statements = [single for statement in statements for single in _one_import_each(statement)]
    effects = [effects_of(statement) for statement in statements]
    agents = _agents(statements, effects, siblings)
    writers = _writers(statements, effects, agents)
    end = len(statements)
    kept: set[int] = set()
    unbound: set[str] = set()

    # (name, before which statement it is looked up, when its functions may be called)
    waiting = [(name, end, end) for name in agents]
    seen = set(waiting)
    while waiting:
        name, before, when = waiting.pop()
        if name not in writers:
            unbound.add(name)
        places = writers.get(name, [])
        for index in reversed(places[: bisect_left(places, before)]):
            kept.add(index)
            effect = effects[index]
            wanted = {(read, index, index) for read in effect.reads}
            wanted |= {(read, at, at) for read in effect.reads_later for at in (when, end)}
            waiting += wanted - seen
            seen |= wanted
            if effect.replaces and name in effect.binds:
                break
    if not kept:
        return []

    unbound -= {*dir(builtins), *rlbench.__all__}
    harmless = {"rlbench", "numpy", *sys.stdlib_module_names, *siblings}
    futures = []
    for index, statement in enumerate(statements):
        if isinstance(node := statement.node, ast.ImportFrom):
            if node.module == "__future__":
                futures.append(statement)
                kept.discard(index)
            elif node.names[0].name == "*" and (unbound or _package(node) in harmless):
                kept.add(index)
    return futures + [statements[index] for index in sorted(kept)]


def _one_import_each(statement: Statement) -> list[Statement]:
    """`import numpy, matplotlib` as two statements, so that one can go."""
    node = statement.node
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return [statement]
    singles = [copy.replace(node, names=[alias]) for alias in node.names]
    return [Statement(statement.cell, statement.line, ast.unparse(one), one) for one in singles]


def _agents(
    statements: list[Statement], effects: list[Effects], siblings: Collection[str]
) -> set[str]:
    """The names of the classes that may answer a task, and of the hook."""
    agents: set[str] = set()
    bases = {"AfterstateAgent", "Agent", "Planner"}
    for statement, effect in zip(statements, effects, strict=True):
        if statement.node is None:
            if re.search(r"\balgorithm\s*[:=]|\(.*(Agent|Planner)\s*\)", statement.text):
                agents.update(re.findall(r"^\s*class\s+(\w+)", statement.text, re.MULTILINE))
            continue
        for node in in_scope(statement.node):
            if isinstance(node, _IMPORTS) and _package(node) in siblings:
                bases |= effect.binds
            elif isinstance(node, ast.FunctionDef) and is_hook(node):
                agents.add(node.name)
            elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                if node.attr == "algorithm":
                    agents.add(owner(node))
            elif isinstance(node, ast.ClassDef):
                parents = {word for base in node.bases for word in ast.unparse(base).split(".")}
                if names_algorithm(node) or parents & (bases | agents):
                    agents.add(node.name)
    return agents


def _writers(
    statements: list[Statement], effects: list[Effects], agents: set[str]
) -> dict[str, list[int]]:
    """For each name, the statements that set or change it, without those that train."""
    writers = defaultdict(list)
    meaning: dict[str, Effects] = {}
    aliases: dict[str, set[str]] = {}
    imported: set[str] = set()
    trained: set[str] = set()
    for index, (statement, effect) in enumerate(zip(statements, effects, strict=True)):
        node = statement.node
        reach, changes = _with_calls(node, effect, meaning)
        defines = node is None or any(isinstance(part, DEFINITIONS) for part in in_scope(node))
        patches = (
            effect.replaces and (effect.binds | changes) & agents and not _is_method_call(node)
        )
        if (reach & agents or reach & trained) and not (defines or patches):
            trained |= effect.binds
            continue
        trained -= effect.binds
        if isinstance(node, _IMPORTS):
            imported |= effect.binds
        meaning |= dict.fromkeys(effect.binds, effect)
        shared = effect.shares - imported
        shared = shared.union(*(aliases.get(name, ()) for name in shared))
        aliases |= dict.fromkeys(shared, shared)
        # np.random.seed(0) and plt.show() change nothing that an agent is made of.
        changed = (aliases.get(name, {name}) for name in changes - imported)
        for name in effect.binds.union(*changed):
            writers[name].append(index)
    return writers


def _with_calls(
    node: ast.stmt | None, effect: Effects, meaning: dict[str, Effects]
) -> tuple[set[str], set[str]]:
    """What a statement reads and changes, counting the notebook's functions that it calls."""
    reach, changes = set(effect.reads), set(effect.changes)
    if node is None or isinstance(node, ast.FunctionDef):
        return reach, changes
    waiting = list(reach)
    while waiting:
        if called := meaning.get(waiting.pop()):
            changes |= called.changes_later
            waiting += called.reads_later - reach
            reach |= called.reads_later
    for call in in_scope(node):
        if isinstance(call, ast.Call) and (called := meaning.get(owner(call.func))):
            arguments = [*enumerate(call.args), *((k.arg, k.value) for k in call.keywords)]
            changes |= {owner(value) for at, value in arguments if at in called.changes_arguments}
    return reach, changes - {""}


def _is_method_call(node: ast.stmt | None) -> bool:
    """`MyAgent.demo()` uses the class, where `MyAgent.TABLE.append(1)` changes it."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name()))):
            return True
    return False


def _package(node: ast.Import | ast.ImportFrom) -> str:
    module = node.names[0].name if isinstance(node, ast.Import) else node.module
    return (module or "").partition(".")[0]
