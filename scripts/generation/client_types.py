"""The Python client's types: for each namespace, its results, and stubs of its methods."""

import keyword
import re
import textwrap
from typing import Any

from generation.shapes import Tasks, by_namespace, choices, items_of, shared_types, split, values_of
from tockwork_schemas import Schema

_GENERATED = "Generated from the schemas by scripts/generate.py. Do not edit."
_SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
_IMPORTS = {
    "collections.abc": ["Mapping", "Sequence"],
    "typing": ["Any", "Literal", "NotRequired", "TypedDict"],
}


def modules(tasks: Tasks) -> dict[str, str]:
    """Unformatted source by its path in the package. A task that Python cannot spell is left out."""
    spelled = {name: task for name, task in tasks.items() if all(map(_is_name, name.split(".", 1)))}
    namespaces = by_namespace(spelled)
    files = {
        "results/__init__.py": _module("The tasks' results, a module for each namespace.", ""),
        "stubs/__init__.py": _index(list(namespaces)),
    }
    for namespace, own in namespaces.items():
        results = _Results()
        returns = {
            name: results.type_of(task["result"], _camel(name)) for name, task in own.items()
        }
        files[f"results/{namespace}.py"] = _module(f"The results of {namespace}.*.", results.source)
        used = sorted(set(re.findall(r"\w+", " ".join(returns.values()))) & set(results.names))
        imports = f"from tockwork.results.{namespace} import {', '.join(used)}\n" if used else ""
        for suffix, define in {"": "def", "_async": "async def"}.items():
            methods = "\n".join(_method(define, name, own[name], returns[name]) for name in own)
            source = f"{imports}\nclass Tasks:\n{textwrap.indent(methods, '    ')}"
            files[f"stubs/{namespace}{suffix}.pyi"] = _module(f"{namespace}.* as methods.", source)
    return files


class _Results:
    """The TypedDicts of one module, each after those that it names."""

    def __init__(self) -> None:
        self.source = ""
        self.names: dict[str, tuple[str, dict[str, str]]] = {}  # each with its base and fields

    def type_of(self, schema: Any, name: str) -> str:
        return _union([self._choice(choice, name) for choice in choices(schema)])

    def _choice(self, choice: Schema, name: str) -> str:
        if choice.get("type") == "array":
            return f"list[{self.type_of(items_of(choice), name.removesuffix('s'))}]"
        if choice.get("type") != "object":
            return _scalar(choice)
        if not choice.get("properties") or choice.get("additionalProperties"):
            return f"dict[str, {self.type_of(values_of(choice), name)}]"
        shared, added = split(choice)
        if shared is None or not all(map(_is_name, added)):
            return self._define(name, "TypedDict", choice, choice["properties"])
        whole = shared_types()[shared]
        base = self._define(_camel(shared), "TypedDict", whole, whole["properties"])
        return self._define(name, base, choice, added) if added else base

    def _define(self, name: str, base: str, parent: Schema, properties: dict[str, Any]) -> str:
        fields = {}
        for key, schema in properties.items():
            kind = self.type_of(schema, name + _camel(key))
            fields[key] = kind if key in parent.get("required", ()) else f"NotRequired[{kind}]"
        while self.names.get(name, (base, fields)) != (base, fields):
            name += "_"
        if name not in self.names:
            self.names[name] = base, fields
            self.source += _typed_dict(name, base, fields)
        return name


def _typed_dict(name: str, base: str, fields: dict[str, str]) -> str:
    if all(map(_is_name, fields)) and not fields.keys() & {*_SCALARS.values(), "list", "dict"}:
        lines = "".join(f"    {key}: {kind}\n" for key, kind in fields.items())
        return f"\nclass {name}({base}):\n{lines}"
    pairs = ", ".join(f"{key!r}: {kind}" for key, kind in fields.items())
    if base == "TypedDict":
        return f"\n{name} = TypedDict({name!r}, {{{pairs}}})\n"
    return f"\n_{name} = TypedDict('_{name}', {{{pairs}}})\nclass {name}({base}, _{name}): ...\n"


def _method(define: str, name: str, task: Schema, result: str) -> str:
    properties, required = task["args"].get("properties", {}), task["args"].get("required", ())
    keywords = [
        f"{key}: {_argument(schema)}{'' if key in required else ' = ...'}"
        for key, schema in properties.items()
        if _is_name(key) and key != "self"
    ]
    parameters = ["self", "*", *keywords] if keywords else ["self"]
    if len(keywords) < len(properties):
        parameters.append("**_others: Any")
    words = textwrap.fill(task["description"].replace("\\", "\\\\").replace('"', "'"), 86)
    docstring = textwrap.indent(f'"""{words}"""', "    ")
    # A method named `list` hides the built-in one from the rest of its class.
    signature = f"({', '.join(parameters)}) -> {result}".replace("list[", "builtins.list[")
    return f"{define} {name.partition('.')[2]}{signature}:\n{docstring}\n"


def _argument(schema: Any) -> str:
    return _union([_argument_choice(choice) for choice in choices(schema)])


def _argument_choice(choice: Schema) -> str:
    if choice.get("type") == "object":
        return f"Mapping[str, {_argument(values_of(choice))}]"
    if choice.get("type") != "array":
        return _scalar(choice)
    item = _argument(items_of(choice))
    return "list[str]" if item == "str" else f"Sequence[{item}]"  # a str is a Sequence[str]


def _scalar(choice: Schema) -> str:
    if "enum" not in choice:
        return _SCALARS[choice["type"]]
    if all(isinstance(value, str | int | None) for value in choice["enum"]):
        return f"Literal[{', '.join(map(repr, choice['enum']))}]"
    return "Any"


def _union(kinds: list[str]) -> str:
    if not kinds or "Any" in kinds:
        return "Any"
    return " | ".join(sorted(dict.fromkeys(kinds), key=lambda kind: kind == "None"))


def _index(namespaces: list[str]) -> str:
    source = "from __future__ import annotations\n\nimport typing\n\nif typing.TYPE_CHECKING:\n"
    for name in namespaces:
        source += f"    import tockwork.stubs.{name}\n    import tockwork.stubs.{name}_async\n"
    for kind, suffix in {"Namespaces": "", "AsyncNamespaces": "_async"}.items():
        source += f"\nclass {kind}:\n"
        source += "".join(
            f"    {name}: tockwork.stubs.{name}{suffix}.Tasks\n" for name in namespaces
        )
    return _module("What a type checker knows of the clients' namespaces.", source)


def _module(purpose: str, source: str) -> str:
    code = re.sub(r'""".*?"""|\'[^\'\n]*\'', "", source, flags=re.DOTALL)
    words = set(re.findall(r"\w+", code))
    imports = "import builtins\n" if "builtins" in words else ""
    for module, names in _IMPORTS.items():
        if used := [name for name in names if name in words]:
            imports += f"from {module} import {', '.join(used)}\n"
    return f'"""{purpose}\n\n{_GENERATED}\n"""\n\n{imports}\n{source}'


def _is_name(text: str) -> bool:
    return text.isidentifier() and not keyword.iskeyword(text)


def _camel(text: str) -> str:
    return "".join(word.capitalize() for word in re.findall(r"[A-Za-z0-9]+", text))
