"""Writes the Delta Lake table in this folder, with an overwrite before its checkpoint, and a delete and a new column after it."""
import pyarrow as pa
from deltalake import DeltaTable, write_deltalake

write_deltalake("delta", pa.table({"text": ["overwritten"], "lang": ["en"]}), partition_by=["lang"])
write_deltalake("delta", pa.table({"text": ["mill", "Mühle", "deleted", "none"], "lang": ["en", "d/e", "fr", None]}), mode="overwrite")
DeltaTable("delta").create_checkpoint()
DeltaTable("delta").delete("lang = 'fr'")
write_deltalake("delta", pa.table({"text": ["new"], "lang": ["en"], "note": ["added"]}), mode="append", schema_mode="merge")
