"""A healthy Spark SQL driver. Each query differs in a constant, so Spark generates new classes under the same names.

It prints READY and its JVM's pid, and runs until it is ended.
"""

import itertools

from pyspark.sql import SparkSession

SETTINGS = {
    "spark.master": "local[1]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.adaptive.enabled": "false",
}

session = SparkSession.builder.config(map=SETTINGS).getOrCreate()
print("READY", session.sparkContext._jvm.ProcessHandle.current().pid(), flush=True)
for factor in itertools.count(1):
    numbers = session.range(0, 3_000_000, numPartitions=1).where("id % 5 <> 2")
    numbers.selectExpr(f"sum(id * {factor} % 89)", f"max(id + {factor})").collect()
    print("QUERY", flush=True)
