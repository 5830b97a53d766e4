"""Makes a library's packages import a module only when one of its names is asked for.

The OpenAI client would define all of its types, from 800 modules that no call of ours needs.
"""

import ast
import contextlib
import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        homes: dict[str, tuple[str, str]] = {}
        for node in ast.parse(self.get_data(self.path)).body:
            if not isinstance(node, ast.ImportFrom) or node.names[0].name == "*":
                return super().exec_module(module)  # it does more than gather names
            if node.level and node.module:
                home = "." * node.level + node.module
                homes |= {alias.asname or alias.name: (home, alias.name) for alias in node.names}

        def find(name: str) -> object:
            if name in homes:
                home, original = homes[name]
                return getattr(importlib.import_module(home, module.__name__), original)
            with contextlib.suppress(ModuleNotFoundError):
                return importlib.import_module(f".{name}", module.__name__)
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

        vars(module).update(__getattr__=find, __all__=list(homes))


class _Finder:
    def __init__(self, prefix: str) -> None:
        self._prefix = prefix

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.startswith(self._prefix) else None
        if spec and spec.origin and spec.origin.endswith("__init__.py"):
            spec.loader = _Loader(name, spec.origin)
        return spec


def defer(package: str) -> None:
    """For a package and those within it, unless they are imported already."""
    sys.meta_path.insert(0, _Finder(package))
