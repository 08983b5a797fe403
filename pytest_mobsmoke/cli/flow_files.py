"""The `.ad` files below a folder."""

from __future__ import annotations

from pathlib import Path


def flow_files(folder: Path, *, fragments: bool = True) -> list[Path]:
    """Those that start with a dot are editors' and file systems' own."""
    hidden = (".",) if fragments else (".", "_")
    found = folder.rglob("*.[aA][dD]")
    return sorted(path for path in found if not (path.name.startswith(hidden) or path.is_dir()))
