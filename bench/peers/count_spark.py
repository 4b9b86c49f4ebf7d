"""Usage: count_spark.py IN OUT. Counts whitespace words with Spark SQL on every core."""
import os
import sys

from pyspark.sql import SparkSession

os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
settings = {
    "spark.master": "local[*]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.memory": "8g",
    "spark.sql.shuffle.partitions": os.cpu_count(),
    "spark.ui.enabled": False,
}
session = SparkSession.builder.config(map=settings).getOrCreate()
session.read.text(sys.argv[1]).createTempView("lines")
session.sql("""
    SELECT concat(word, chr(9), n) FROM (
        SELECT word, count(*) AS n
        FROM lines LATERAL VIEW explode(split(replace(replace(value, chr(9), ' '), chr(12), ' '), ' ')) AS word
        WHERE word != '' GROUP BY word SORT BY word)
""").write.text(sys.argv[2])
