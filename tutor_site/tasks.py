"""The site's housekeeping."""

from django.contrib.sessions.backends.db import SessionStore

from cards.media_store.storing import sweep
from cards.orphans import delete_orphaned_decks
from jobs.queue import hourly

hourly(delete_orphaned_decks)
hourly(sweep)
hourly(SessionStore.clear_expired)
