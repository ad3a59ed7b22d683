from baton_client import *  # noqa: F401, F403

__version__: str
