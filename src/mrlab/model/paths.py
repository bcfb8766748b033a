"""Where the Compose file, hadoop/, jobs/ and data/ are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]

# A wheel carries them in `bundle`; a checkout has them at its root.
LAB_HOME = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parents[1]
