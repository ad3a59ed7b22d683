from baton_client.testing import *  # noqa: F401, F403
