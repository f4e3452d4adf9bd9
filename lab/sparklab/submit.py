"""The `spark-submit` command line of a job."""

import shutil
from pathlib import Path

from sparklab.cluster import WORKER_HOSTS
from sparklab.java import QUICK_START, build_jar
from sparklab.job import Job
from sparklab.releases import spark_home
from sparklab.workspace import USER

GC_LOG = "gc.log"


def spark_submit(version: str, master: str, conf: dict[str, str], folder: Path) -> list[str]:
    """Everything before the application: a driver on loopback that logs events into `folder`."""
    jvm_options = f"-Xlog:gc*:file={GC_LOG}:time,uptime,level,tags -Duser.name={USER} {QUICK_START}"
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.eventLog.enabled": "true",
        "spark.eventLog.dir": f"file:{folder}/events",
        "spark.eventLog.compress": "false",
        "spark.eventLog.rolling.enabled": "false",
        "spark.driver.defaultJavaOptions": jvm_options,
        "spark.executor.defaultJavaOptions": jvm_options,
    } | conf
    flags = [part for key, value in settings.items() for part in ("--conf", f"{key}={value}")]
    return [str(spark_home(version) / "bin" / "spark-submit"), "--master", master, *flags]


def job_command(job: Job, master: str, folder: Path) -> list[str]:
    conf = {
        # The first stage waits for both executors, so that runs are alike.
        "spark.cores.max": str(job.worker_cores * len(WORKER_HOSTS)),
        "spark.scheduler.minRegisteredResourcesRatio": "1.0",
        "spark.executor.cores": str(job.worker_cores),
    }
    if job.log_layout == "json":
        conf["spark.log.structuredLogging.enabled"] = "true"
    command = spark_submit(job.spark, master, conf | job.conf, folder)
    return [*command, *_application(job, folder), *job.args]


def _application(job: Job, folder: Path) -> list[str]:
    """Submit a copy, because the job's own folder is named after its fault."""
    source = job.folder / job.source
    if source.suffix == ".java":
        jar, main_class = build_jar(source, job.spark, folder)
        return ["--class", main_class, str(jar)]
    return [str(shutil.copy(source, folder))]
