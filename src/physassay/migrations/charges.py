"""The first release noted a key and a cost for each call, so today's prices need its replies."""

from collections.abc import Iterable, Iterator

from physassay.migrations.format_1 import Fields


class Recount:
    def __init__(self) -> None:
        self._keys: set[str] = set()

    def charges(self, store: str, replies: Iterable[Fields]) -> Iterator[Fields]:
        """A charge for each of those replies of a store that have no file of spending."""
        for fields in replies:
            if fields.get("input_tokens") is not None:
                self._keys.add(fields.get("key", ""))
                yield fields | {"store": store, "call": "", "kept": True}

    def others(self, lines: Iterable[Fields]) -> Iterator[Fields]:
        """The lines of the spending, less those that `charges` has replaced."""
        return (line for line in lines if line["call"] or line.get("key") not in self._keys)
