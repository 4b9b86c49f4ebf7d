"""Writes sample.bz2 with the real bzip2 library: two blocks, with runs, and with bytes so rare that their codes are long."""
import bz2
import random

random.seed(1)
rare = bytes(min(int(random.expovariate(0.25)), 255) for _ in range(6000)) + bytes(range(256))
runs = b"".join(bytes([i % 7]) * i for i in range(300))
with open("sample.bz2", "wb") as out:
    out.write(bz2.compress(rare + runs + b"red fox and red hen\n" * 6000, 1))
