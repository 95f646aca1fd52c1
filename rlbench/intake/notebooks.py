"""Reads a Jupyter notebook as the module that running it from the top would define."""

import ast
import io
import json
import re
import textwrap
import tokenize
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from rlbench.contracts.submission import Refused
from rlbench.intake.effects import Statement
from rlbench.intake.slicing import needed_statements
from rlbench.intake.syntax import MAX_PARSED, UNPARSABLE, parse

MAX_STATEMENTS = 3_000

_CELL_MAGIC = re.compile(r"\s*%%(\w+)(.*)")
_RUNS_ITS_BODY = ("time", "capture", "prun")
_LINE_MAGICS = [  # what IPython reads, and the Python that stands in for it
    (re.compile(r"^(\s*)%time\s+(.*)"), r"\1\2"),
    (re.compile(r"^(\s*)%run\s+(?:-\w+\s+)*(?:\./)?(\w+)\.py\s*$"), r"\1from \2 import *"),
    (re.compile(r"^(\s*)(?:[%!?].*|[\w, ]+=\s*[%!].*|[\w.]+\?\??\s*)$"), r"\1pass"),
]


@dataclass
class Notebook:
    path: str
    cells: dict[int, str] = field(default_factory=dict)
    """The cells of Python, by their place among all cells."""
    written: dict[str, str] = field(default_factory=dict)
    """The modules that `%%writefile` cells make."""
    size: int = 0

    def script(self, siblings: Collection[str]) -> str:
        """The agents and what they need. `siblings` are the modules that came with it."""
        try:
            statements = [s for cell in self.cells.items() for s in _statements(*cell)]
            if len(statements) > MAX_STATEMENTS:
                raise Refused(
                    f"{self.path} has more than {MAX_STATEMENTS:,} statements in its cells"
                )
            return "".join(map(_traceable, needed_statements(statements, siblings)))
        except RecursionError:
            raise Refused(f"{self.path} holds code that is nested too deeply") from None


def read_notebook(path: str, content: bytes, limit: int) -> Notebook:
    notebook = Notebook(path)
    for number, source in _code_cells(path, content):
        notebook.size += len(source)
        if notebook.size > limit:
            raise Refused(f"{path} takes the submission past its limit on code")
        magic = _CELL_MAGIC.match(source)
        if not magic:
            notebook.cells[number] = source
        elif magic[1] in _RUNS_ITS_BODY:
            notebook.cells[number] = "\n" * magic[0].count("\n") + source[magic.end() :]
        elif magic[1] == "add_to":  # jdc's way to spread a class over cells
            name = magic[2].strip()
            body = textwrap.indent(source[magic.end() :], "    ")
            notebook.cells[number] = f"class {name}({name}):{body}"
        elif magic[1] in ("writefile", "file") and (words := magic[2].split()):
            name = PurePosixPath(words[-1].strip("'\"")).name
            if re.fullmatch(r"\w{1,100}\.py", name):
                earlier = notebook.written.get(name, "") if {"-a", "--append"} & {*words} else ""
                notebook.written[name] = earlier + source[magic.end() + 1 :] + "\n"
    return notebook


def _code_cells(path: str, content: bytes) -> list[tuple[int, str]]:
    try:
        return [
            (number, re.sub(r"\r\n?", "\n", "".join(cell["source"])).encode().decode())
            for number, cell in enumerate(json.loads(content)["cells"], start=1)
            if cell["cell_type"] == "code"
        ]
    except ValueError, KeyError, TypeError, RecursionError:
        raise Refused(f"{path} is not a notebook that Jupyter could open; save it again") from None


def _statements(cell: int, source: str) -> Iterator[Statement]:
    lines = textwrap.dedent(source).split("\n")
    tree = _parse_without_magics(lines)
    if tree is None:
        yield Statement(cell, 1, "\n".join(lines), None)
        return
    for node in tree.body:
        decorators = getattr(node, "decorator_list", [])
        first = decorators[0].lineno if decorators else node.lineno
        while decorators and not lines[first - 1].startswith("@"):
            first -= 1
        # Columns count bytes, and matter where semicolons put several statements on a line.
        text = [line.encode() for line in lines[first - 1 : node.end_lineno]]
        text[-1] = text[-1][: node.end_col_offset]
        text[0] = text[0][node.col_offset :]
        yield Statement(cell, first, b"\n".join(text).decode(), node)


def _parse_without_magics(lines: list[str]) -> ast.Module | None:
    """Rewrites only lines that Python rejects, since `% n` may well continue an expression."""
    for _ in range(2 + MAX_PARSED // (1000 + sum(map(len, lines)))):  # each try parses it all
        try:
            return parse("\n".join(lines))
        except UNPARSABLE as error:
            at = min(getattr(error, "lineno", None) or 1, len(lines)) - 1
        for pattern, python in _LINE_MAGICS:
            if pattern.match(lines[at]):
                while lines[at].endswith("\\") and lines[at + 1 :]:
                    lines[at : at + 2] = lines[at][:-1] + lines[at + 1], ""
                lines[at] = pattern.sub(python, lines[at])
                break
        else:
            break
    return None


def _traceable(statement: Statement) -> str:
    """Its text, with the cell and line at the end of each line that can take a comment."""
    lines = statement.text.split("\n")
    open_ended = {row for row, line in enumerate(lines) if line.endswith("\\")}
    # A line that ends inside a string has no token for its end. A broken cell has few tokens.
    if statement.node:
        with suppress(tokenize.TokenError, SyntaxError):
            tokens = tokenize.generate_tokens(io.StringIO(statement.text + "\n").readline)
            ends = {t.start[0] - 1 for t in tokens if t.type in (tokenize.NEWLINE, tokenize.NL)}
            open_ended = set(range(len(lines))) - ends
    return "".join(
        f"{line}  # cell {statement.cell}, line {statement.line + row}\n"
        if line.strip() and row not in open_ended
        else f"{line}\n"
        for row, line in enumerate(lines)
    )
