import os
import subprocess
from pathlib import Path

LOADER = """
public class EarlierLoad {
  public static void main(String[] args) throws Exception {
    try (var database = java.sql.DriverManager.getConnection("jdbc:derby:reporting;create=true")) {
      var statement = database.createStatement();
      statement.execute("CREATE TABLE branch_targets (branch BIGINT, target BIGINT)");
      statement.execute("INSERT INTO branch_targets VALUES (0, 0), (1, 250)");
    }
  }
}
"""

Path("EarlierLoad.java").write_text(LOADER)
derby = next(Path(os.environ["SPARK_HOME"]).glob("jars/derby-*.jar"))
subprocess.run(["java", "-cp", derby, "EarlierLoad.java"], check=True)
