import subprocess
import sys


def test_a_web_process_starts_without_numpy():
    code = "import django, sys; django.setup(); import tutor_site.urls; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
