"""Importing the openai SDK without its API types, which take three quarters of the time and go unused."""

import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any


class _OnFirstUse(SourceFileLoader):
    """A package's `__init__` runs when a name is wanted from it. `LazyLoader` would run it for any submodule too."""

    def exec_module(self, module: ModuleType) -> None:
        def load(name: str) -> Any:
            del module.__getattr__
            SourceFileLoader.exec_module(self, module)
            return getattr(module, name)

        vars(module)["__getattr__"] = load


class _TypePackages:
    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if f"{name}.".startswith("openai.types.") else None
        if spec and spec.submodule_search_locations and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _OnFirstUse(name, spec.loader.path)
        return spec


def import_sdk() -> None:
    """Only for a process that runs no code of the user's."""
    sys.meta_path.insert(0, finder := _TypePackages())
    try:
        importlib.import_module("openai")
    except ImportError:  # a release may come whose modules load only in their usual order
        for name in [name for name in sys.modules if name.partition(".")[0] == "openai"]:
            del sys.modules[name]
    finally:
        sys.meta_path.remove(finder)
