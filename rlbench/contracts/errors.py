"""Bad input, reported in words that name the cause."""

import tomllib
import unicodedata
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

_LOOKALIKES = ("Zs", "Pi", "Pf", "Pd", "Cf")  # spaces, quotes, dashes and invisible marks


class InputError(ValueError):
    """The user's input is at fault. The CLI prints the message and exits with status 2."""


def unknown(what: str, name: str, known: Iterable[str]) -> InputError:
    """An error for a name that does not exist, with the nearest one that does."""
    names = sorted(known)
    longer = sorted((each for each in names if len(name) > 2 and name.lower() in each), key=len)
    if nearest := get_close_matches(name.lower(), names, n=1) or longer:
        return InputError(f"unknown {what} {name!r}. Did you mean {nearest[0]!r}?")
    return InputError(f"unknown {what} {name!r}. Known: {', '.join(names) or 'none'}.")


def validated[Model: BaseModel](model: type[Model], values: Mapping[str, Any], where: str) -> Model:
    """Build `model` from what a user wrote, or say which key in `where` is wrong and why."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        # A misspelt key also makes the right one missing; the misspelling is the cause.
        problem = min(error.errors(), key=lambda e: e["type"] != "extra_forbidden")
        path = [f"#{part + 1}" if isinstance(part, int) else part for part in problem["loc"]]
        if problem["type"] == "extra_forbidden":
            reason = str(unknown("key", path.pop(), _keys_at(model, problem["loc"][:-1])))
        elif problem["type"] == "missing":
            reason = f"the key {path.pop()!r} is missing"
        elif problem["type"] == "tuple_type" and isinstance(problem["input"], dict):
            reason = f"this must be a list: write [[{path[-1]}]], with double brackets"
        elif problem["type"] == "value_error":
            reason = problem["msg"].removeprefix("Value error, ")
        else:
            reason = f"{problem['msg']}, not {problem['input']!r:.80}"
        raise InputError(": ".join(filter(None, [where, " ".join(path), reason]))) from None


def _keys_at(annotation: Any, path: Iterable[str | int]) -> list[str]:
    """The field names of the model that `path` leads to, through lists and unions."""
    if isinstance(annotation, type) and hasattr(annotation, "model_fields"):
        fields = annotation.model_fields
        steps = [part for part in path if isinstance(part, str)]
        while steps:
            if (step := steps.pop(0)) in fields:
                return _keys_at(fields[step].annotation, steps)
        return list(fields)
    return [key for inner in getattr(annotation, "__args__", ()) for key in _keys_at(inner, path)]


def read_toml(path: Path) -> dict[str, Any]:
    try:
        written = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: this is not UTF-8 text; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        line = error.doc.split("\n")[error.lineno - 1]
        raise InputError(f"{path}: {error}: {line[:100]!r}{_pasted(line)}") from None
    except RecursionError as error:
        raise InputError(f"{path}: {error}") from None
    if not written:
        raise InputError(f"{path}: this file is empty")
    return written


def _pasted(line: str) -> str:
    """Word processors and web pages put in characters that look like plain quotes and spaces."""
    odd = [c for c in line if not c.isascii() and unicodedata.category(c) in _LOOKALIKES]
    return f". Retype its {unicodedata.name(odd[0]).lower()}" if odd else ""
