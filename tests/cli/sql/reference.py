"""Reads tables and queries as JSON, and prints SQLite's answers."""

import json
import sqlite3
import sys

request = json.load(sys.stdin.buffer)
database = sqlite3.connect(":memory:")
for name, rows in request["tables"].items():
    database.execute(f"CREATE TABLE {name} (id INTEGER, n INTEGER, x REAL, t TEXT, b INTEGER)")
    database.executemany(f"INSERT INTO {name} VALUES (?, ?, ?, ?, ?)", rows)
json.dump([database.execute(query).fetchall() for query in request["queries"]], sys.stdout)
