"""A data folder as SQL text, and what release 0.1 demands of one."""

import contextlib
import shutil
import sqlite3
import tempfile
import zlib
from pathlib import Path

import msgpack

GROUP, SESSION, CLAIM, ROSTER, CLOCK = 1, 2, 4, 52, 100

# The most fields that 0.1 reads in each kind of record, and in the terms of a claim.
FIELDS = {GROUP: 7, SESSION: 7, CLAIM: 10, ROSTER: 2, CLOCK: 3}
TERMS_FIELDS = 8
UNSET_TERMS = [0, 0, b"", 0, False, 0, b""]  # All but the name.


@contextlib.contextmanager
def edited(folder):
    """Leaves the folder as if its process had been killed just after a checkpoint."""
    with contextlib.closing(sqlite3.connect(folder / "baton.db", isolation_level=None)) as database:
        database.execute("PRAGMA synchronous = OFF")
        yield database
    (folder / "baton.db-wal").touch()


@contextlib.contextmanager
def opened(folder):
    """Opens a copy, since even a reader moves the log into the database."""
    with tempfile.TemporaryDirectory() as scratch:
        with edited(shutil.copytree(folder, Path(scratch) / "copy")) as database:
            yield database


def checksum(kind, key, body):
    return zlib.crc32(f"{kind} {key % 2**64} ".encode() + body)


def records(folder, kind):
    """The fields of each, with those that were left out as None."""
    with opened(folder) as database:
        bodies = database.execute("SELECT body FROM facts WHERE kind = ?", [kind]).fetchall()
    return [(msgpack.unpackb(body)[1][1:] + [None] * FIELDS[kind])[:FIELDS[kind]] for body, in bodies]


def dump(folder):
    """With a boot id that no machine has, so that no time seems to have passed when it is opened."""
    with opened(folder) as database, open("/proc/sys/kernel/random/boot_id", "rb") as file:
        boot_id = file.read().strip()
        lines = [f"-- baton.lock: {(folder / 'baton.lock').read_text().strip()}"]
        for name in ("application_id", "user_version", "journal_mode"):
            lines.append(f"PRAGMA {name} = {database.execute(f'PRAGMA {name}').fetchone()[0]};")
        lines += [" ".join(sql.split()) + ";" for sql, in database.execute("SELECT sql FROM sqlite_master")]
        lines.append(f"INSERT INTO store VALUES {database.execute('SELECT * FROM store').fetchone()};")
        for kind, key, body, stored_checksum in database.execute("SELECT * FROM facts"):
            assert checksum(kind, key, body) == stored_checksum
            body = body.replace(boot_id, b"0" * len(boot_id))
            lines.append(f"-- {msgpack.unpackb(body)}")
            values = f"{kind}, {key}, x'{body.hex()}', {checksum(kind, key, body)}"
            lines.append(f"INSERT INTO facts VALUES ({values});")
    return "\n".join(lines) + "\n"


def restore(text, folder):
    folder.mkdir(0o700)
    (folder / "baton.lock").write_text(text.splitlines()[0].split()[-1] + "\n")
    with edited(folder) as database:
        database.executescript(text)


def require_format_of_0_1(folder):
    with opened(folder) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (1,), "0.1 refuses another format"
        assert len(database.execute("SELECT id, commits, running FROM store").fetchall()) == 1
        rows = database.execute("SELECT * FROM facts").fetchall()
    for kind, key, body, stored_checksum in rows:
        version, (own_kind, *fields) = record = msgpack.unpackb(body)
        known = version == 1 and own_kind == kind and len(fields) <= FIELDS.get(kind, -1)
        assert known and (kind != CLAIM or len(fields[3]) <= TERMS_FIELDS), f"0.1 cannot read {record}"
        assert checksum(kind, key, body) == stored_checksum, f"0.1 finds {record} damaged"


def raise_format(folder):
    with edited(folder) as database:
        database.execute("PRAGMA user_version = 2")


def add_record(folder, kind, fields):
    body = msgpack.packb([1, [kind, *fields]])
    with edited(folder) as database:
        database.execute("INSERT INTO facts VALUES (?, 99, ?, ?)", [kind, body, checksum(kind, 99, body)])


# For the controls of that check.
CHANGES_THAT_0_1_REFUSES = {
    "a new format": raise_format,
    "a new kind": lambda folder: add_record(folder, 7, []),
    "a new field": lambda folder: add_record(folder, SESSION, [99, b"", 1, b"", False, False, b"", 1]),
    "a new term": lambda folder: add_record(folder, CLAIM, [99, 0, 0, [b"a", *UNSET_TERMS, 1]]),
}
