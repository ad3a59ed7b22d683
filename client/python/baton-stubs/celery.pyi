from baton_client.celery import *  # noqa: F401, F403
