"""The site's own settings, kept away from the user's data. DATABASE_URL still chooses the database."""

import atexit
import os
import shutil
import tempfile

os.environ["MELIL_DATA_DIR"] = tempfile.mkdtemp(prefix="melil-tests-")
os.environ.pop("MELIL_PROLIFIC_TOKEN", None)  # so that no command of a test can spend its runner's money
atexit.register(shutil.rmtree, os.environ["MELIL_DATA_DIR"], ignore_errors=True)

from tutor_site.settings import *  # noqa: E402, F403
from tutor_site.settings import DATA_DIR, DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, as users have: an in-memory database locks differently under threads.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
DATABASES["default"]["CONN_MAX_AGE"] = 0
# Tests in this process run their jobs themselves; those of real workers start a site of their own.
REDIS_URL = ""
PROLIFIC_URL = ""  # every call is refused, until a test names its own mock
THIS_COMPUTER_ONLY = False  # tests pose as visitors from many addresses
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
