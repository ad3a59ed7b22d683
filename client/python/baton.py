"""The client of Baton, a distributed lock coordinator. This is baton_client under its short name.

It is a single file so that installing it overwrites nothing of django-baton, whose package is also `baton`.
Where both are installed, Python prefers that package to this file.
"""

import importlib
import sys
from types import ModuleType

import baton_client.testing
from baton_client import *  # noqa: F401, F403
from baton_client import __all__, __version__  # noqa: F401

testing = sys.modules["baton.testing"] = ModuleType("baton.testing", baton_client.testing.__doc__)
vars(testing).update(TestBroker=baton_client.testing.TestBroker, __all__=baton_client.testing.__all__)


def _from_celery(name: str) -> object:
    """Celery is optional, so it is imported only when one of these is asked for."""
    if name not in ("Duplicate", "Limited", "Unique", "__all__"):
        raise AttributeError(f"module 'baton.celery' has no attribute {name!r}")
    return getattr(importlib.import_module("baton_client.celery"), name)


celery = sys.modules["baton.celery"] = ModuleType("baton.celery", "Base classes for Celery's tasks.")
vars(celery).update(__getattr__=_from_celery)

# The pickles of release 0.1 name these modules.
for _name in ("_arguments", "_client", "_info", "_lock", "_native"):
    globals()[_name] = sys.modules[f"baton.{_name}"] = sys.modules[f"baton_client.{_name}"]

# Tracebacks then show the name that the program uses.
for _name in __all__:
    if isinstance(_class := globals()[_name], type) and issubclass(_class, Exception):
        _class.__module__ = "baton"
