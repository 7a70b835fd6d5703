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
          summary: "Jobs of {{ $labels.partition }} wait over a second. See whose in `pathyard status`, or add workers."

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
        expr: pathyard_cache_thrashing == 1 or pathyard_field_cache_thrashing == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps rebuilding what it evicted. Its log says which setting to raise."

      - alert: PathyardClientSendsTooMuch
        expr: max by (partition, client) (pathyard_client_queued_jobs) > 1000
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.client }} keeps a backlog in {{ $labels.partition }}. Slow it down, or add workers."

      - alert: PathyardClientLostReplies
        expr: sum by (partition) (increase(pathyard_cut_off_clients_total[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "A client of {{ $labels.partition }} is not reading its replies. The workers' logs name it."

      - alert: PathyardRedisIsNearlyFull
        expr: max by (partition) (pathyard_redis_used_bytes / (pathyard_redis_max_bytes > 0)) > 0.9
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The Redis of {{ $labels.partition }} will soon refuse jobs. Raise its maxmemory."

      - alert: PathyardWorkerIsShortOfMemory
        expr: pathyard_memory_waiting_jobs > 0 or pathyard_memory_bytes > pathyard_memory_limit_bytes
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has too little memory for its worlds and jobs. Raise memory_limit."
