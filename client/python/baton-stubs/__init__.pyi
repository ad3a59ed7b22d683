from baton_client import *  # noqa: F401, F403

from . import celery as celery, testing as testing  # noqa: F401

__version__: str
