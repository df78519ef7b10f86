"""The OpenAPI schema is valid, and Schemathesis finds no request that breaks the API or departs from it."""

import os
import subprocess
import sys

import pytest
import tomli_w
from django.core.management import call_command
from openapi_spec_validator import validate

from students.sessions.start import start_session
from tutor_site.accounts.tokens import create_token

# Set this for a longer search, which also tries every boundary and chains of requests.
THOROUGH = int(os.environ.get("MELIL_FUZZ_EXAMPLES", 0))
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_the_schema_is_public_valid_and_complete(client, db, tmp_path):
    schema = client.get("/api/v1/schema/").json()
    validate(schema)
    resources = {path.split("/")[3] for path in schema["paths"]}
    assert resources >= {"sessions", "studies", "participants", "logs", "fits", "scores"}
    call_command("spectacular", "--fail-on-warn", "--file", tmp_path / "schema.yaml")


@pytest.mark.slow
def test_schemathesis_finds_no_fault(live_server, api, study, verbs, admin_user, tmp_path):
    fit = api.post("fits/", {"study": "Pilot"}).json()["id"]
    real = {
        "sessions/{token}": {"token": start_session(verbs).token},
        "studies/{id}": {"id": study.pk},
        "fits/{id}": {"id": fit},
        "participants/{learner}": {"learner": study.participants.first().learner.label},
    }
    # With made-up ids nearly every request would end at a 404. DELETE keeps them, so the real ones last.
    operations = [
        {"include-path-regex": stem.replace("{", r"\{"), "exclude-method": "DELETE", "parameters": ids}
        for stem, ids in real.items()
    ]
    headers = {"Authorization": f"Bearer {create_token(admin_user, 'fuzzing')}"}
    (tmp_path / "schemathesis.toml").write_text(tomli_w.dumps({"headers": headers, "operations": operations}))
    phases = "coverage,fuzzing,stateful" if THOROUGH else "fuzzing"
    options = f"--checks={CHECKS} --phases={phases} --max-examples={THOROUGH or 8} --seed=1 --no-shrink"
    program = [sys.executable, "-m", "schemathesis.cli", "run", f"{live_server.url}/api/v1/schema/"]
    done = subprocess.run(
        [*program, *options.split(), "--suppress-health-check=all", "--continue-on-failure"],
        cwd=tmp_path,
        capture_output=True,
        timeout=600 + 30 * THOROUGH,
        encoding="utf-8",
        env=os.environ | {"NO_PROXY": "*"},
    )
    print(done.stdout, done.stderr)
    assert done.returncode == 0
    assert " generated, " in done.stdout
