"""Lays the user's file and `--set` over a recipe's own file, and checks the result against its sections."""

import dataclasses
import difflib
import os
import tomllib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from recipes import RecipeError
from recipes.files import CLONE, TRAINING, read_text, user_folder

SETTINGS = ("tiny", "full")
Table = dict[str, Any]
# TRL takes a value of any type, and fails on it only in the middle of a stage.
KINDS: dict[object, tuple[str, tuple[type, ...]]] = {
    int: ("a whole number", (int,)),
    float: ("a number", (int, float)),
    bool: ("true or false", (bool,)),
}


class Written(str):
    """Text that knows the folder it was written in, in case it turns out to be a path."""

    folder: Path


def written_in(folder: Path, value: object) -> Any:  # noqa: ANN401
    if isinstance(value, dict):
        return {key: written_in(folder, inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [written_in(folder, inner) for inner in value]
    if isinstance(value, str):
        value = Written(value)
        value.folder = folder
    return value


def plain(value: object) -> Any:  # noqa: ANN401
    """Without `Written`, which would otherwise be pickled into checkpoints."""
    if isinstance(value, dict):
        return {key: plain(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [plain(inner) for inner in value]
    return str(value) if isinstance(value, Written) else value


def located(text: str | Path) -> Path:
    folder = text.folder if isinstance(text, Written) else user_folder()
    return (folder / os.path.expanduser(text)).resolve()


def existing(value: object) -> Path:
    if not isinstance(value, str | Path) or value == "":
        raise ValueError("should be a path")
    path = located(value)
    if not path.exists():
        example = path.is_relative_to(CLONE / "build" / "example-data")
        raise ValueError(f"{path} does not exist" + ("; `npm run example-data` makes it" if example else ""))
    return path


def folder_or_name(value: object) -> object:
    is_path = isinstance(value, str) and (value.startswith((".", "/", "~")) or located(value).is_dir())
    return str(existing(value)) if is_path and value else value


ExistingPath = Annotated[Path, BeforeValidator(existing)]
# TOML has no null, so "" takes back a path that a lower layer gave.
OptionalPath = Annotated[Path | None, BeforeValidator(lambda value: existing(value) if value else None)]
FolderOrName = Annotated[str, BeforeValidator(folder_or_name)]


class Section(BaseModel):
    """A table of a config file."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


def suggestion(key: str, known: Iterable[str]) -> str:
    return "".join(f"; did you mean {near}?" for near in difflib.get_close_matches(key, list(known), 1))


def keys_of(arguments: type, **set_elsewhere: str) -> AfterValidator:
    """For a table that goes to one of TRL's configs: `Annotated[Table, keys_of(GRPOConfig)]`."""
    known = {field.name: field.type for field in dataclasses.fields(arguments) if field.init}
    set_elsewhere |= {"output_dir": "--out", "seed": "--seed"}

    def check(table: Table) -> Table:
        for key, value in table.items():
            if key in set_elsewhere:
                raise ValueError(f"{key} is set by {set_elsewhere[key]}")
            if key not in known:
                raise ValueError(f"{arguments.__name__} has no key {key}{suggestion(key, known)}")
            kind, types = KINDS.get(known[key], ("", ()))
            if kind and type(value) not in types:
                raise ValueError(f"{key} should be {kind}, not {value!r}")
        return {key: plain(value) for key, value in table.items()}

    return AfterValidator(check)


def merged(under: Table, over: Table) -> Table:
    both = dict(under)
    for key, value in over.items():
        nested = isinstance(value, dict) and isinstance(both.get(key), dict)
        both[key] = merged(both[key], value) if nested else value
    return both


def read_file(path: Path, setting: str) -> Table:
    try:
        table: Table = written_in(path.parent, tomllib.loads(read_text(path)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise RecipeError(f"{path} is not valid TOML: {error}") from None
    settings = {name: table.pop(name, {}) for name in SETTINGS}
    if not isinstance(settings[setting], dict):
        raise RecipeError(f"{path}: {setting} should be a table, as in [{setting}]")
    return merged(table, settings[setting])


def read_assignment(assignment: str) -> Table:
    key, equals, text = assignment.partition("=")
    *tables, last = [part.strip() for part in key.split(".")]
    if not (equals and last and all(tables)):
        raise RecipeError(f"--set takes KEY=VALUE, as in model.layers=2, not {assignment!r}")
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        value = text
    table = {last: written_in(user_folder(), value)}
    for name in reversed(tables):
        table = {name: table}
    return table


def read_config(recipe: str, file: Path | None, setting: str, assignments: Sequence[str] = ()) -> Table:
    config = read_file(TRAINING / "configs" / f"{recipe}.toml", setting)
    if file:
        config = merged(config, read_file(file, setting))
    for assignment in assignments:
        config = merged(config, read_assignment(assignment))
    return config


def keys_in(section: object, place: Sequence[str | int]) -> Table:
    keys: Table = getattr(section, "model_fields", {})
    return keys_in(getattr(keys.get(str(place[0])), "annotation", None), place[1:]) if place else keys


def described(problem: ErrorDetails, section: type[Section]) -> str:
    place = problem["loc"]
    key = ".".join(map(str, place))
    if problem["type"] == "missing":
        needed = [name for name, field in keys_in(section, place).items() if field.is_required()]
        return f"{key}.{needed[0]} is missing" if needed else f"{key} is missing"
    if problem["type"] == "extra_forbidden":
        return f"{key} is not a known key" + suggestion(str(place[-1]), keys_in(section, place[:-1]))
    if problem["type"] == "value_error":
        return f"{key}: {problem['ctx']['error']}".removeprefix(": ")
    expected = "should be a table" if problem["type"] in ("model_type", "dict_type") else problem["msg"]
    return f"{key} {expected.removeprefix('Input ')}, not {problem['input']!r}"


Sections = TypeVar("Sections", bound=Section)


def checked(section: type[Sections], config: Table) -> Sections:
    try:
        return section.model_validate(config)
    except ValidationError as error:
        problems = "".join(f"\n  {described(problem, section)}" for problem in error.errors())
        raise RecipeError(f"The configuration cannot be used:{problems}") from None
