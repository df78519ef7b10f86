"""Recognising a recruiter id without keeping it. A copy of the database alone cannot be searched for one."""

from hashlib import sha256

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import transaction
from django.utils.crypto import salted_hmac

from studies.models import HashKey, Participant


class WrongSecretKey(ImproperlyConfigured):
    """The site's secret key is not the one that the database was made with."""

    def __init__(self) -> None:
        super().__init__(
            "This is not the secret key that the database was made with, so people who withdrew would be "
            f"admitted again. Put the right key in {settings.DATA_DIR / 'secret-key'}, or in "
            "MELIL_SECRET_KEY, which overrides that file. If it is lost for good, run `melil rekey`."
        )


def person_hash(recruiter_id: str) -> str:
    return _hash(recruiter_id, key()) if recruiter_id else ""


def key() -> str:
    stored = HashKey.objects.first() or HashKey(masked="0")
    unmasked = _masked(stored.masked)
    if stored.fingerprint not in ("", _fingerprint(unmasked)):
        raise WrongSecretKey
    return unmasked


def check_key() -> None:
    """At each start. A new database, or one from before fingerprints, is tied to the key that it meets."""
    present = key()
    if not HashKey.objects.exclude(fingerprint="").exists():
        if not fits(present):
            raise WrongSecretKey
        adopt(present)


def fits(candidate: str) -> bool:
    """Whether the database's hashes were made with this key, as far as it can tell."""
    if stored := HashKey.objects.exclude(fingerprint="").first():
        return stored.fingerprint == _fingerprint(candidate)
    known = Participant.objects.exclude(person_hash="").values_list("recruiter_id", "person_hash")
    return not known or any(_hash(person, candidate) == hashed for person, hashed in known)


@transaction.atomic
def adopt(new_key: str) -> None:
    """Go on with this key. Whoever was hashed with another, and still has a record, is hashed again."""
    HashKey.objects.all().delete()
    HashKey.objects.create(masked=_masked(new_key), fingerprint=_fingerprint(new_key))
    hashed = Participant.objects.exclude(person_hash="").exclude(recruiter_id="")
    for pk, study, person, old in list(hashed.values_list("pk", "study", "recruiter_id", "person_hash")):
        new = _hash(person, new_key)
        # Someone who was let in a second time has two records, and only one can have the hash.
        if new != old and not hashed.filter(study=study, person_hash=new).exists():
            hashed.filter(pk=pk).update(person_hash=new)


def _hash(recruiter_id: str, hash_key: str) -> str:
    return salted_hmac("studies.person", recruiter_id.casefold(), hash_key, algorithm="sha256").hexdigest()


def _fingerprint(hash_key: str) -> str:
    return sha256(f"fingerprint {hash_key}".encode()).hexdigest()


def _masked(value: str) -> str:
    """With this site's secret. Masking twice gives the value back."""
    mask = salted_hmac("studies.person", "", algorithm="sha256").hexdigest()
    return f"{int(mask, 16) ^ int(value, 16):064x}"
