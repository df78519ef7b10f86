"""Melil's own, so that the server, the database and its commits are the same."""

from tutor_site.settings import *  # noqa: F403

MIDDLEWARE = []
ROOT_URLCONF = "benchmarks.serve.bare.urls"
