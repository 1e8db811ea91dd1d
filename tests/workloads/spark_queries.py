"""A healthy Spark SQL driver. Each query differs in a constant, so Spark generates new classes under the same names.

With WIDE=1 in its environment, a query has so many columns that its generated method is too large to compile.
It prints READY and its JVM's pid, and runs until it is ended.
"""

import itertools
import os

from pyspark.sql import SparkSession

SETTINGS = {
    "spark.master": "local[1]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.maxFields": "500",
}

session = SparkSession.builder.config(map=SETTINGS).getOrCreate()
print("READY", session.sparkContext._jvm.ProcessHandle.current().pid(), flush=True)
for factor in itertools.count(1):
    numbers = session.range(0, 3_000_000, numPartitions=1).where("id % 5 <> 2")
    if os.environ.get("WIDE"):
        columns = numbers.selectExpr([f"(id + {factor}) * {n} % {n + 11} AS n{n}" for n in range(1, 281)])
        columns.groupBy().sum().collect()
    numbers.selectExpr(f"sum(id * {factor} % 89)", f"max(id + {factor})").collect()
    print("QUERY", flush=True)
