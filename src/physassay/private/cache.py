"""DVC's cache, read by hash. Only this module uses parts of DVC that it does not document.

DVCFileSystem would need a commit for each side of a conflict, and may go to the remote.
"""

import contextlib
import json
from pathlib import Path

from physassay.errors import AssayError

Hashes = dict[str, str]  # the MD5 of each file of a folder, by its path there


class DvcCache:
    def __init__(self, root: Path) -> None:
        from dvc.exceptions import DvcException  # type: ignore[import-untyped]
        from dvc.repo import Repo  # type: ignore[import-untyped]

        try:
            with Repo(str(root)) as repo:
                self._objects = repo.cache.local
        except DvcException as error:
            raise AssayError(f"{root}: DVC cannot open it ({error}). Check .dvc/config.") from None

    def path(self, md5: str) -> Path:
        return Path(self._objects.oid_to_path(md5))

    def listing(self, md5: str) -> Hashes:
        """The files of the folder with this hash. Raises FileNotFoundError until it is fetched."""
        return _read_listing(self.path(md5))


def _read_listing(path: Path) -> Hashes:
    return {file["relpath"]: file["md5"] for file in json.loads(path.read_bytes())}


def known_listing(root: Path, md5: str) -> Hashes | None:
    """The files of the folder with this hash, if the cache knows them."""
    # Every run asks this, and loading DVC takes half a second. So the usual place is tried first:
    # what is named by a hash is right wherever it is found.
    with contextlib.suppress(OSError, ValueError):
        return _read_listing(root / ".dvc" / "cache" / "files" / "md5" / md5[:2] / md5[2:])
    with contextlib.suppress(OSError, ValueError, AssayError):
        return DvcCache(root).listing(md5)
    return None
