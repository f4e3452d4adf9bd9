from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("seat-sales").getOrCreate()
spark.sql("""
    CREATE TEMPORARY VIEW tickets (ticket LONG, venue STRING, seats INT, cents LONG, buyer STRING)
    USING csv OPTIONS (path 'in/tickets')""")
spark.sql("""
    SELECT venue, sum(seats) AS seats, sum(cents) AS cents
    FROM tickets GROUP BY venue ORDER BY cents DESC LIMIT 10""").show()
spark.stop()
