# Prometheus rules. They use only what workers export, so any scrape job will do.
groups:
  - name: pathyard
    rules:
      - alert: PathyardHasNoWorker
        expr: absent(pathyard_connected)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No worker is running.

      - alert: PathyardWorkerIsNotServing
        expr: pathyard_connected == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is not serving {{ $labels.partition }}. Its log says why."

      - alert: PathyardJobsAreWaiting
        expr: max by (partition) (pathyard_queue_age_seconds{queue="jobs"}) > 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "Jobs of {{ $labels.partition }} wait over a second. Add workers."

      - alert: PathyardBulkIsStarved
        expr: max by (partition) (pathyard_queue_age_seconds{queue="bulk"}) > 120
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Bulk jobs of {{ $labels.partition }} wait over two minutes. Add workers."

      - alert: PathyardEditsAreLagging
        expr: pathyard_edit_lag_seconds > 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot keep up with {{ $labels.partition }}. Split it."

      - alert: PathyardGaveUpOnJobs
        expr: max by (partition) (delta(pathyard_dead_jobs[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Jobs of {{ $labels.partition }} went to the dead stream. See `pathyard dead`."

      - alert: PathyardCacheIsTooSmall
        expr: rate(pathyard_cache_evictions_total[5m]) > 0.5 * rate(pathyard_cache_hits_total[5m])
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps rebuilding what it evicted. Raise cache_size."
