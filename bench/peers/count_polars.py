"""Usage: count_polars.py IN OUT. Counts whitespace words with the streaming engine."""
import sys

import polars

text = polars.col("text")
for blank in "\t\f":
    text = text.str.replace_all(blank, " ", literal=True)
lines = polars.scan_lines(sys.argv[1], name="text")
words = lines.select(text.str.split(" ")).explode("text", empty_as_null=False).remove(text="")
counts = words.group_by("text").agg(polars.len()).sort("text")
counts.sink_csv(sys.argv[2], include_header=False, separator="\t", quote_style="never")
