"""Looks at students' code without running it."""

import ast
import warnings
from collections.abc import Iterator

UNPARSABLE = SyntaxError, ValueError, RecursionError, MemoryError
"""How Python rejects source. The last two are its answers to absurd nesting."""


MAX_PARSED = 200_000


def parse(source: str | bytes) -> ast.Module:
    """Declines what could exhaust this process, which unlike a worker has no limits."""
    if len(source) > MAX_PARSED:
        raise ValueError("too long to analyse")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(source)


def parsed(source: str | bytes) -> ast.Module | None:
    try:
        return parse(source)
    except UNPARSABLE:
        return None


def in_scope(node: ast.AST) -> Iterator[ast.AST]:
    """`node` and all below it, except the insides of functions and classes."""
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda):
            waiting.extend(ast.iter_child_nodes(node))


def names_algorithm(node: ast.AST) -> bool:
    """Whether this is a class that sets `algorithm`."""
    return isinstance(node, ast.ClassDef) and any(
        isinstance(part, ast.Name) and part.id == "algorithm" and isinstance(part.ctx, ast.Store)
        for statement in node.body
        for part in in_scope(statement)
    )


def algorithm_of(node: ast.AST) -> str | None:
    """The id that a class sets `algorithm` to, where that is plain text."""
    for statement in node.body if isinstance(node, ast.ClassDef) else ():
        match statement:
            case ast.Assign([ast.Name("algorithm")], ast.Constant(str(id))):
                return id
    return None


def is_unwritten(node: ast.AST) -> bool:
    """Whether this is a class whose `learn` or `solve` still ends as the starter's does."""
    for statement in node.body if isinstance(node, ast.ClassDef) else ():
        match statement:
            case ast.FunctionDef(
                "learn" | "solve", _, [*before, ast.Raise(ast.Call(ast.Name(id)))]
            ):
                return id == "NotImplementedError" and all(
                    isinstance(earlier, ast.Assign) for earlier in before
                )
    return False


def is_hook(node: ast.AST) -> bool:
    return isinstance(node, ast.FunctionDef) and node.name == "rlbench_agents"
