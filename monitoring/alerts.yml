# Prometheus rules for `sparkwhy watch --metrics` and for sparkwhy-server. Name this file under `rule_files`.
groups:
  - name: sparkwhy
    rules:
      - alert: SparkCriticalFinding
        expr: sparkwhy_findings{severity="critical"} > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.application }}: {{ $labels.cause }}"
          description: "`sparkwhy explain {{ $labels.cause }}` says what it means; the watch has the place and the fix."
      - alert: SparkFinding
        expr: sparkwhy_findings{severity="warning"} > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.application }}: {{ $labels.cause }}"
      - alert: SparkExecutorUnhealthy
        expr: sparkwhy_executor_health_score < 60
        for: 15s
        labels: {severity: warning}
        annotations:
          summary: "Executor {{ $labels.executor }} on {{ $labels.host }} scores {{ $value }}"
      - alert: SparkDriverDropsEvents
        expr: increase(sparkwhy_driver_dropped_events_total[5m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "The driver of {{ $labels.application }} drops events"
      - alert: SparkDriverSlow
        expr: sparkwhy_driver_message_seconds > 0.5
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "The scheduler of {{ $labels.application }} takes {{ $value | humanizeDuration }} over a message"
      - alert: SparkwhyLosesEvents
        expr: increase(sparkwhy_lost_events_total[5m]) > 0
        labels: {severity: info}
        annotations:
          summary: "Events of {{ $labels.application }} never reached sparkwhy"
  - name: sparkwhy-server
    rules:
      - alert: SparkRunsFailed
        expr: increase(sparkwhy_server_failed_runs_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Runs failed of {{ $labels.cause }}"
      - alert: SparkJobRegressed
        expr: sparkwhy_server_regression_ratio and on (instance, spark_job) time() - sparkwhy_server_regression_start_time_seconds < 7 * 86400
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.indicator }} of {{ $labels.spark_job }} is {{ $value | humanize }} times what it was"
      - alert: SparkHostSlow
        expr: sparkwhy_server_slow_host_ratio > 0
        labels: {severity: warning}
        annotations:
          summary: "Tasks on {{ $labels.host }} take {{ $value }} times as long as on its peers"
      - alert: SparkwhyServerMissesRuns
        expr: sparkwhy_server_problems > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The server cannot read a source or write its store; /sources says which"
