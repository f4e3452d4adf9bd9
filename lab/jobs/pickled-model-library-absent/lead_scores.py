import pickle
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("lead-scores").getOrCreate()
saved = spark.sparkContext.broadcast(Path("models/leads.pkl").read_bytes())


def score(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    model = pickle.loads(saved.value)
    for batch in batches:
        scores = model.predict(batch.to_pandas())
        yield pa.record_batch([batch["id"], pa.array(scores)], names=["id", "score"])


leads = spark.range(0, 10_000, numPartitions=4)
leads.mapInArrow(score, "id long, score double").write.parquet("out/scores")
spark.stop()
