"""Usage: tokens.py VOCABULARY IN OUT

Counts the tokens of each record's text on one core, writes them as Wordmill does, and prints the CPU time of the encoding alone.
VOCABULARY is a tokenizer.json, or else the tokens of cl100k_base in hexadecimal, in the order of their ranks.
"""

import collections
import json
import os
import re
import sys
import time

os.environ["TOKENIZERS_PARALLELISM"] = "false"
vocabulary, source, out = sys.argv[1:]

if vocabulary.endswith(".json"):
    import tokenizers

    model = tokenizers.Tokenizer.from_file(vocabulary)
    spell = model.id_to_token

    def encode(text):
        return model.encode_batch_fast([text], add_special_tokens=False)[0].ids
else:
    import tiktoken
    from tiktoken_ext import openai_public

    tokens = [bytes.fromhex(line) for line in open(vocabulary)]
    openai_public.load_tiktoken_bpe = lambda *_, **__: {token: rank for rank, token in enumerate(tokens)}
    encode = tiktoken.Encoding(**openai_public.cl100k_base()).encode_ordinary
    hidden = [byte for byte in range(256) if byte <= 0x20 or 0x7F <= byte <= 0xA0 or byte == 0xAD]
    visible = {byte: 0x100 + place for place, byte in enumerate(hidden)}

    def spell(rank):
        return tokens[rank].decode("latin-1").translate(visible)


seconds, counts = 0, collections.Counter()
for line in open(source, "rb"):
    text = json.loads(line)["text"]
    start = time.process_time()
    ids = encode(text)
    seconds += time.process_time() - start
    counts.update(ids)

rows = collections.Counter()
for token, count in counts.items():
    rows[re.sub("[ \t\r\n]", lambda blank: f"<0x{ord(blank[0]):02X}>", spell(token)).encode()] += count
with open(out, "wb") as file:
    file.writelines(b"%s\t%d\n" % row for row in sorted(rows.items()))
print(f"{seconds:.3f}s")
