"""One WSGI program with a Flask view and a Django view, for test_web.py to run under gunicorn."""

import os
import time
from pathlib import Path

import django.conf
import django.core.wsgi
import django.http
import django.urls
import flask

import baton

client = baton.Client.from_env()
client.connect()  # With --preload, the workers then inherit a client that is in use.
lock = client.lock("a")
marker = Path(os.environ["MARKER"])


def work():
    """It fails if another request is inside."""
    marker.mkdir()
    with client.lock("a") as again:
        time.sleep(0.005)
    marker.rmdir()
    return str(again.token)


application = flask.Flask(__name__)
application.add_url_rule("/flask", view_func=lock(work))
application.add_url_rule("/ping", "ping", lambda: "pong")

urlpatterns = [django.urls.path("django", lock(lambda request: django.http.HttpResponse(work())))]
django.conf.settings.configure(ROOT_URLCONF=__name__, ALLOWED_HOSTS=["*"], SECRET_KEY="for a test")
django_application = django.core.wsgi.get_wsgi_application()


def both(environment, respond):
    chosen = django_application if environment["PATH_INFO"] == "/django" else application
    return chosen(environment, respond)
