"""Arrow tables whose columns have the same types in every report, so that they can be joined."""

import json
from datetime import datetime
from typing import Any

from sparkwhy._core import blank_stage

try:
    import pyarrow as pa
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("tables need pyarrow: pip install 'sparkwhy[arrow]'") from error

TEXT, COUNT = pa.string(), pa.int64()
FINDINGS = pa.schema(
    {
        **dict.fromkeys(["cause", "symptom", "layer", "severity", "confidence", "summary"], TEXT),
        "stages": pa.list_(pa.struct({"id": COUNT, "attempt": COUNT})),
        "sql_execution": COUNT,
        "file": TEXT,
        "line": COUNT,
        "saving_wall_ms": COUNT,
        "saving_core_ms": COUNT,
        "conf": pa.list_(pa.struct({"key": TEXT, "value": TEXT})),
        "advice": pa.list_(TEXT),
        "alternatives": pa.list_(TEXT),
        **dict.fromkeys(["error", "operator", "setting", "side", "rule", "fingerprint"], TEXT),
    }
)
STAGE_TIMES = ["submissionTime", "firstTaskLaunchedTime", "completionTime"]
SLOW_TASK_COUNTS = (
    "taskId index attempt duration executorRunTime jvmGcTime "
    "inputBytes shuffleReadBytes diskBytesSpilled"
)
# The columns that can be null or empty in every row. The others are plain numbers and text.
STAGES = {
    **dict.fromkeys(STAGE_TIMES, pa.timestamp("ms", "UTC")),
    **dict.fromkeys(["stageId", "attemptId", "duration", "jobId", "sqlExecutionId"], COUNT),
    "failureReason": TEXT,
    "slowestTasks": pa.list_(
        pa.struct(
            {"executorId": TEXT, "host": TEXT} | dict.fromkeys(SLOW_TASK_COUNTS.split(), COUNT)
        )
    ),
}


def findings_table(findings: list[dict[str, Any]]) -> pa.Table:
    rows = [
        finding
        | (finding["location"] or {})
        | {f"saving_{name}": ms for name, ms in (finding["saving"] or {}).items()}
        | {"conf": list(finding["fix"]["conf"].items()), "advice": finding["fix"]["advice"]}
        for finding in findings
    ]
    return pa.Table.from_pylist(rows, FINDINGS)


def stages_table(text: str) -> pa.Table:
    rows = json.loads(text)
    if not rows:
        return stages_table(f"[{blank_stage()}]").slice(0, 0)
    for row in rows:
        for name in STAGE_TIMES:
            row[name] = row[name] and datetime.fromisoformat(row[name].replace("GMT", "+00:00"))
    return pa.table(
        {name: pa.array([row[name] for row in rows], STAGES.get(name)) for name in rows[0]}
    )
