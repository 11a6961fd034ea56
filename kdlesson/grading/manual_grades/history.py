"""history.csv: an append-only log of every entry that was read, and of its later changes."""

from datetime import datetime
from enum import StrEnum
from pathlib import Path

from kdlesson.grading.manual_grades.entries import Entry, Key, hash_owner
from kdlesson.grading.manual_grades.entry_file import EntryFile

OWNER_PREFIX = "o"  # keeps a spreadsheet from parsing the hash as a number


class Event(StrEnum):
    """The values are stored in history.csv, so they must never change."""

    ENTERED = "entered"
    SUPERSEDED = "lives on in another entry"
    CHANGED = "was changed"
    CLEARED = "was emptied"
    OVERRULED = "is gone from there, so another file's mark counts"
    RESTORED = "was gone from there, and is now at the end of marks.csv"
    ADOPTED = "adopted this test result"


class History(EntryFile):
    columns = ["time", "event", *Entry._fields, "owner"]
    optional_columns = []

    def __init__(self, path: Path) -> None:
        if path.exists() and not path.stat().st_size:
            raise ValueError(f"{path} is empty, and so was truncated. Restore it from a backup.")
        super().__init__(path)
        self.active_entries: dict[object, Entry] = {}  # by content, oldest first
        self.owner_hashes: dict[Key, str] = {}  # for the keys that have no `owner_hash`
        self.result_hashes: dict[Key, str] = {}  # for the keys that have no `result_hash`
        self.media_hashes: dict[Key, str] = {}  # for the keys that have no `media_hash`
        self.revisions: list[Entry] = []  # each content that a row has had, oldest first
        for number, entry in self.entries.items():
            record = self.table.records[number]
            self.apply_event(record["event"], entry, record["owner"])

    def apply_event(self, event: str, entry: Entry, owner: str) -> None:
        if owner:
            self.owner_hashes.setdefault(entry.key, owner.removeprefix(OWNER_PREFIX))
        if event in (Event.ENTERED, Event.CLEARED):
            is_cleared = event == Event.CLEARED
            self.revisions.append(entry._replace(mark=None, comment="") if is_cleared else entry)
        if event == Event.ENTERED:
            self.active_entries[entry.content] = entry
        elif event == Event.ADOPTED:
            key = entry.key._replace(media_hash="")
            self.media_hashes[key] = entry.key.media_hash
            self.result_hashes.setdefault(key._replace(result_hash=""), key.result_hash)
        else:
            self.active_entries.pop(entry.content, None)

    def complete_key(self, key: Key) -> Key:
        """Return `key` with the parts that earlier releases omitted, if they are recorded."""
        result_key = key._replace(result_hash=key.result_hash or self.result_hashes.get(key, ""))
        return result_key._replace(
            owner_hash=key.owner_hash or self.owner_hashes.get(key, hash_owner("")),
            media_hash=key.media_hash or self.media_hashes.get(result_key, ""),
        )

    def find_points(self, entry: Entry) -> float | None:
        """Return the `out_of` with which the score of `entry` was last recorded, if any."""
        same_scores = (
            old
            for old in reversed(self.active_entries.values())
            if (old.file, old.key, old.mark) == (entry.file, entry.key, entry.mark)
        )
        return next((old.out_of for old in same_scores), None)

    def record_event(self, event: Event, entry: Entry, owner_hash: str = "") -> None:
        self.apply_event(event, entry, owner_hash)
        time = datetime.now().isoformat(" ", "seconds")
        self.append_entry(
            entry, time=time, event=event, owner=owner_hash and OWNER_PREFIX + owner_hash
        )
