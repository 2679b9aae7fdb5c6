"""Compares two folders of traces of one program: ours, then rocprofv3's."""

import csv
import json
import re
import sqlite3
import sys
from pathlib import Path


def text(marker):
    """The program draws a random size and puts it in one marker."""
    return re.sub(r"nelem=\d+", "nelem=N", marker)


def of_csv(folder):
    with (folder / "out_marker_api_trace.csv").open(newline="") as file:
        header, *rows = csv.reader(file, strict=True)
    return header, [(row[0], text(row[1]), row[4]) for row in rows]


def keys(value, path=""):
    """Every path of keys, but for ours and for what we leave empty."""
    if path.endswith(("rocspec", ".config", ".host_functions", ".strings.callback_records")):
        return set()
    if isinstance(value, dict):
        return {path}.union(*(keys(inner, f"{path}.{key}") for key, inner in value.items()))
    if isinstance(value, list):
        return {path}.union(*(keys(inner, path) for inner in value))
    return {path}


def of_json(folder):
    [process] = json.loads((folder / "out_results.json").read_bytes())["rocprofiler-sdk-tool"]
    strings = process["strings"]
    texts = {entry["key"]: text(entry["value"]) for entry in strings["marker_api"]}
    markers = []
    for record in process["buffer_records"]["marker_api"]:
        kind, operation = record["kind"], record["operation"]
        names = strings["buffer_records"][kind]
        marker = texts[record["correlation_id"]["internal"]]
        markers.append((kind, names["kind"], operation, names["operations"][operation], marker))
    [summary] = process["summary"]
    calls = {text(name["key"]): name["value"]["count"] for name in summary["stats"]["operations"]}
    shape = keys(process) - {".buffer_records.ompt"}
    return list(process), shape, markers, summary["domain"], calls


def of_rocpd(folder):
    database = sqlite3.connect((folder / "out_results.db").as_uri() + "?mode=ro", uri=True)
    tags = dict(database.execute("SELECT tag, value FROM rocpd_metadata"))
    objects = "SELECT type, name FROM sqlite_master WHERE name NOT LIKE 'sqlite%'"
    columns = {
        (kind, name.replace(tags["uuid"], "<uuid>")): [
            column[0] for column in database.execute(f"SELECT * FROM {name}").description
        ]
        for kind, name in database.execute(objects).fetchall()
    }
    query = "SELECT stack_id, category, name, extdata FROM regions_and_samples ORDER BY stack_id"
    markers = [(*row[:3], text(row[3])) for row in database.execute(query)]
    assert len(markers) == 38
    return tags["schema_version"], sorted(columns), columns, markers


for read in (of_csv, of_json, of_rocpd):
    for ours, theirs in zip(*(read(Path(folder)) for folder in sys.argv[1:]), strict=True):
        assert ours == theirs, f"{read.__name__}:\nours   {ours}\ntheirs {theirs}"
