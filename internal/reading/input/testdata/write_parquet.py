"""Writes the Parquet files in this folder, with each writer that people use.

Run it here, once for each writer: write_parquet.py arrow|nested|types|limits|polars|duckdb
rowText in parquet_test.go gives the same rows.
"""
import subprocess
import sys

ROWS = 300


def text(row):
    if row % 7 == 3:
        return None
    return "" if row % 50 == 0 else f"all w{row % 11} 词{row}\nend"


TEXTS = [text(row) for row in range(ROWS)]


def arrow():
    import pyarrow as pa
    import pyarrow.parquet as pq

    codecs = ["none", "snappy", "gzip", "zstd", "brotli", "lz4"]
    encodings = {"delta_length": "DELTA_LENGTH_BYTE_ARRAY", "delta": "DELTA_BYTE_ARRAY"}
    table = pa.table({name: TEXTS for name in [*codecs, *encodings, "dictionary"]})
    for version in ["1.0", "2.0"]:
        pq.write_table(
            table, f"arrow-v{version[0]}.parquet", data_page_version=version, row_group_size=110,
            data_page_size=512, write_batch_size=30, write_page_checksum=True, store_schema=False,
            use_dictionary=["dictionary"], column_encoding=encodings,
            compression={name: name if name in codecs else "snappy" for name in table.column_names})

    shapes = pa.table({
        "id": [1, 2, 3],
        "meta": [{"title": "p q", "year": 1}, {"title": None, "year": 2}, None],
        "tags": [["a"], [], None],
        "nothing": pa.nulls(3),
        "bytes": [b"fine", b"caf\xe9", b"fine"],
    }).append_column(pa.field("required", pa.string(), nullable=False), [["r", "r s", ""]])
    pq.write_table(shapes, "shapes.parquet", store_schema=False)
    pq.write_table(shapes.slice(0, 0), "no-rows.parquet", store_schema=False)

    long = [f"all w{row % 11} " * 50 for row in range(3000)]
    pq.write_table(pa.table({"snappy": long, "lz4": long}), "long-pages.parquet", use_dictionary=False,
                   data_page_size=8 << 20, compression={"snappy": "snappy", "lz4": "lz4"}, write_statistics=False)


def nested():
    import datetime
    import pyarrow as pa
    import pyarrow.parquet as pq

    def messages(row):
        if row % 5 == 0:
            return None if row % 10 else []
        return [{"content": None if item == 1 else f"m{row}.{item}"} for item in range(row % 5)]

    rows = range(ROWS)
    numbers = {
        "small": pa.array([None if row % 7 == 3 else row - 150 for row in rows], pa.int32()),
        "large": pa.array([2**64 - 1 - row for row in rows], pa.uint64()),
        "real": pa.array([float("nan") if row % 7 == 3 else row / 2 for row in rows]),
    }
    table = pa.table({
        "messages": [messages(row) for row in rows],
        "matrix": [[["a", "b"], [], None, [f"r{row}"]] for row in rows],
        "labels": pa.array([[("lang", "en")] for row in rows], pa.map_(pa.string(), pa.string())),
        "even": [row % 2 == 0 for row in rows],
        "day": [datetime.date(2024, 2, 29) for row in rows],
        "time": [datetime.datetime(2024, 2, 29) for row in rows],
        **numbers,
    })
    common = dict(row_group_size=110, data_page_size=64, write_batch_size=30, store_schema=False, write_statistics=False)
    pq.write_table(table, "nested-v1.parquet", **common)
    pq.write_table(table, "nested-v2.parquet", data_page_version="2.0", use_dictionary=False, **common, column_encoding={
        "small": "DELTA_BINARY_PACKED", "large": "DELTA_BINARY_PACKED", "real": "BYTE_STREAM_SPLIT", "even": "RLE"})


def types():
    import datetime as dt
    import uuid
    from decimal import Decimal

    import fastparquet
    import pandas as pd
    import pyarrow as pa
    import pyarrow.parquet as pq

    pd.options.future.infer_string = False
    fastparquet.write("categories.parquet", pd.DataFrame({"c": pd.Categorical([f"w{i % 200}" for i in range(201)])}))
    fastparquet.write("json.parquet", pd.DataFrame({"turns": [["hi", "old\nmill"], {"a": 1}]}), object_encoding="json")
    table = pa.table({
        "text": ["a", "b"],
        "ts": pa.array([dt.datetime(2024, 2, 29, 12, 0, 1, 500000), dt.datetime(1969, 12, 31, 23, 59, 59)], pa.timestamp("us")),
        "utc": pa.array([0, 1], pa.timestamp("ms", "UTC")),
        "ns": pa.array([1, None], pa.timestamp("ns")),
        "t": pa.array([dt.time(1, 2, 3), dt.time(23, 0, 0, 5)], pa.time64("us")),
        "price": pa.array([Decimal("-0.05"), Decimal("12.50")], pa.decimal128(9, 2)),
        "big": pa.array([Decimal("-12345678901234567890.123"), Decimal("1")], pa.decimal128(30, 3)),
        "id": pa.array([uuid.UUID(int=i * 0x0123456789ABCDEF0123456789ABCDEF).bytes for i in (1, 2)], pa.uuid()),
        "laps": pa.array([[1, 2], [3]], pa.list_(pa.duration("s"))),
        "took": pa.array([1500, -2], pa.duration("ms")),
        "n": [7, 8],
    })
    pq.write_table(table, "types.parquet")
    pq.write_table(table.select(["ts", "price"]), "int96.parquet",
                   use_deprecated_int96_timestamps=True, store_decimal_as_integer=True, use_dictionary=False)


def limits():
    import pyarrow as pa
    import pyarrow.parquet as pq

    pq.write_table(pa.table({"text": ["\n" * 32768] * 1000}), "blank.parquet", write_statistics=False)
    pq.write_table(pa.table({"text": ["mill", None], "group": ["first", "second"]}), "last-null.parquet",
                   compression="none", use_dictionary=False, write_statistics=False, write_page_checksum=True)
    rows = range(40)
    pq.write_table(pa.table({
        "text": [f"w{row} " + "and so on " * 60 for row in rows], "n": list(rows), "lang": ["de"] * 15 + ["en"] * 24 + [None],
        "score": [0.5] * 9 + [float("nan")] + [row / 4 for row in range(10, 40)],
    }), "sorted.parquet", row_group_size=10, compression="none", use_dictionary=False, write_statistics=["n", "lang", "score"])
    pq.write_table(pa.table({"text": ["red"] * 3000}), "many-groups.parquet", row_group_size=1, write_statistics=False, use_dictionary=False)
    subprocess.run(["gzip", "-9fn", "many-groups.parquet"], check=True)


def polars():
    import polars as pl

    pl.DataFrame({"text": TEXTS}).write_parquet("polars.parquet", row_group_size=110)


def duckdb():
    values = ", ".join("(NULL)" if t is None else f"('{t}')" for t in TEXTS)
    for version in ["v1", "v2"]:
        query = f"COPY (FROM (VALUES {values}) t(text)) TO 'duckdb-{version}.parquet' (PARQUET_VERSION {version})"
        subprocess.run(["duckdb", "-c", query], check=True)
    query = "COPY (SELECT unnest([2000000000,-2000000000,2000000000,5,7])::INT n) TO 'deltas.parquet' (PARQUET_VERSION V2)"
    subprocess.run(["duckdb", "-c", query], check=True)


{"arrow": arrow, "nested": nested, "types": types, "limits": limits, "polars": polars, "duckdb": duckdb}[sys.argv[1]]()
