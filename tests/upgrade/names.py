"""Lists the public names of the `avito_parser` that can be imported: `python tests/upgrade/names.py > names.txt`."""

import ast
import inspect
import os
import pkgutil
from contextlib import suppress
from importlib import import_module

import django


def parameters(value):
    """As "name", "name=" if it is optional, and "*" before one that cannot be given by its place."""
    with suppress(ValueError, TypeError):
        given = inspect.signature(value).parameters.values()
        return [
            f"{'*' * (each.kind is each.KEYWORD_ONLY)}{each.name}{'=' * (each.default is not each.empty)}"
            for each in given
            if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        ]
    return []


def _defined(body, prefix=""):
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) and node.name[0] != "_":
            if node.name != "Meta":
                yield prefix + node.name
            if isinstance(node, ast.ClassDef):
                yield from _defined(node.body, f"{prefix}{node.name}.")
        elif isinstance(node, ast.Assign | ast.AnnAssign) and not prefix:
            target = node.target if isinstance(node, ast.AnnAssign) else node.targets[0]
            if isinstance(target, ast.Name) and target.id[0].isupper():
                yield target.id


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "avito_parser.settings"
    django.setup()
    for found in pkgutil.walk_packages(import_module("avito_parser").__path__, "avito_parser."):
        if "migrations" not in found.name and not found.name.endswith("__main__"):
            with open(import_module(found.name).__file__) as source:  # noqa: PTH123
                for name in dict.fromkeys(_defined(ast.parse(source.read()).body)):
                    print(f"{found.name}:{name}", *parameters(pkgutil.resolve_name(f"{found.name}:{name}")))  # noqa: T201
