#!/usr/bin/env python3
"""Counts hashtags, each at most once for a line.

    submit --mapper examples/mappers/hashtags.py posts.txt -
"""

import re
import sys

HASHTAG = re.compile(r"(?<!\w)#\w+")

# Wordmill speaks UTF-8, whatever the locale.
sys.stdin.reconfigure(encoding="utf-8")
sys.stdout.reconfigure(encoding="utf-8")

for line in sys.stdin:
    for tag in set(HASHTAG.findall(line.lower())):
        print(f"{tag}\t1")
