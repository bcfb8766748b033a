"""Recognises private keys and credentials, which must not reach a cluster by accident."""

import re
from pathlib import Path

_NAMES = re.compile(
    r"""id_(rsa|dsa|ecdsa|ed25519)(?!.*\.pub$).*
    | .*\.(env|pem|key|p8|p12|pfx|ppk|jks|jceks|keystore|keytab|kdbx) | \.env\..*
    | (.*[-_. ])?(credentials?|creds|secrets?)(\.(json|ya?ml|toml|ini|cfg|conf|properties|xml|csv|txt|py|sh))?
    | client_secret.*\.json | .*accesskeys\.csv | (kaggle|token)\.json | [._](netrc|pgpass|pypirc|s3cfg)""",
    re.IGNORECASE | re.VERBOSE,
)
# Each pattern needs the secret itself, so that a parser or a manual which only mentions one is shipped.
# They are matched against the text in lower case.
_CONTENTS = (
    rb"private key(?: block)?-----(?:\s|\\[nr]|[\w-]+: [^\n]*\n)+[a-z0-9+/]{4}",
    rb"putty-user-key-file-\d+: \w",
    rb"age-secret-key-1[a-z0-9]{40}",
    rb"secret(?:[_. ]?access)?[_. ]?key(?:</name>\s*<value>|[\"' :=]+)[a-z0-9+/]{30}",
    rb"access_?key_?secret[\"' :=]+[a-z0-9]{30}",
    rb"secret access key[^\n]*\n[^\n]*[a-z0-9+/]{40}",
    rb"accountkey=[a-z0-9+/]{60}",
    rb'"(?:client_secret|refresh_token)" *: *"[^"]{16}',
    rb"ghp_[a-z0-9]{36}",
    rb"github_pat_\w{40}",
)
_BYTES_READ = 1 << 20


def is_private(path: Path) -> bool:
    """Goes by the name of the file or folder, by the name that it links to, and by a file's first megabyte."""
    if has_private_name(path.name) or has_private_name(path.resolve().name):
        return True
    if not path.is_file():
        return False
    with path.open("rb") as file:
        # Dropping the zero bytes makes UTF-16, which PowerShell writes, readable too.
        content = file.read(_BYTES_READ).replace(b"\0", b"").lower()
    return any(re.search(pattern, content) for pattern in _CONTENTS)


def has_private_name(name: str) -> bool:
    return bool(_NAMES.fullmatch(name))
