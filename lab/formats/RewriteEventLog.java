import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.history.EventLogFileCompactor;
import org.apache.spark.deploy.history.EventLogFileReader;
import org.apache.spark.deploy.history.EventLogFileWriter;
import scala.Option;

/**
 * Passes a plain event log through Spark's own writer.
 *
 * <p>Arguments: LOG APP_ID FOLDER, then codec names, or "rolling" for a compacted zstd folder.
 */
public final class RewriteEventLog {
  /** EventLoggingListener flushes after every other event. */
  private static final Pattern UNFLUSHED =
      Pattern.compile(
          "\\{\"Event\":\"SparkListener(StageSubmitted|TaskStart|TaskGettingResult|TaskEnd"
              + "|EnvironmentUpdate|StageExecutorMetrics)\"");

  private static final int FILES_TO_RETAIN = 2;
  private static final double ALWAYS_COMPACT = 0;

  public static void main(String[] args) throws IOException {
    List<String> events = Files.readAllLines(Path.of(args[0]));
    Configuration hadoop = new Configuration();
    for (String format : List.of(args).subList(3, args.length)) {
      boolean rolling = format.equals("rolling");
      SparkConf conf =
          new SparkConf()
              .set("spark.eventLog.compress", "true")
              .set("spark.eventLog.compression.codec", rolling ? "zstd" : format)
              .set("spark.eventLog.rolling.enabled", Boolean.toString(rolling))
              .set("spark.eventLog.rolling.maxFileSize", "2m");
      EventLogFileWriter writer =
          EventLogFileWriter.apply(args[1], Option.empty(), Path.of(args[2]).toUri(), conf, hadoop);
      writer.start();
      for (String event : events) {
        writer.writeEvent(event, !UNFLUSHED.matcher(event).lookingAt());
      }
      writer.stop();
      if (rolling) {
        compact(writer.logPath(), conf, hadoop);
      }
    }
  }

  private static void compact(String log, SparkConf conf, Configuration hadoop) throws IOException {
    FileSystem files = FileSystem.getLocal(hadoop);
    EventLogFileReader reader =
        EventLogFileReader.apply(files, new org.apache.hadoop.fs.Path(log)).get();
    new EventLogFileCompactor(conf, hadoop, files, FILES_TO_RETAIN, ALWAYS_COMPACT)
        .compact(reader.listEventLogFiles());
  }
}
