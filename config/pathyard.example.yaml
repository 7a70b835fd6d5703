# Every setting of Pathyard, at its default. Use a copy with `pathyard serve --config FILE`.
#
# A flag (--cache-size 1GiB) beats the environment (PATHYARD_CACHE_SIZE), which beats this file.
# Relative paths start from this file's folder. SIGHUP makes a running worker take up the settings
# marked "reloads"; the others need a restart.
#
# What all the workers of a partition must agree on, such as limits on worlds and the budget for
# stored flow fields, is set with the edit `partition.configure` instead.

# Redis or Valkey, 7.0 or later. Write special characters in a password as %XX.
#   redis://[[user]:password@]host:port[/db]     one server
#   redis://a:6379,b:6379,c:6379                 some nodes of a Cluster
#   redis+sentinel://a:26379,b:26379/primary     sentinels, and the primary's name
#   rediss://host:port?ca=FILE                   TLS, if hiredis has it
#   unix:///path
redis: redis://127.0.0.1:6379

# Instead, run a private redis-server that keeps its data, and its socket redis.sock, in data_dir.
embedded: false
data_dir: pathyard-data

# That server's maxmemory. 0 is a quarter of the memory that the machine or container allows.
embedded_memory: 0

# The partitions to serve. Each keeps one connection.
# A range, such as game-0~63, stands for game-0 to game-63.
partitions: [main]

# How many CPUs the worker searches on at once. 0 is all that the container allows. Reloads.
threads: 0

# Where to serve /metrics, /healthz, /readyz and the inspector, such as 127.0.0.1:9750. Empty is off.
http: ""

# What opens the inspector: 16 to 128 characters of A-Z a-z 0-9 . _ - : /
# Without one, it is served only if `http` is a loopback address.
inspector_token: ""

# debug, info, warn or error. Reloads.
log_level: info

# All the memory that a worker may use. Jobs wait for room, and one that can never fit gets
# `too_large`. auto is the container's limit, or else half of the machine's memory. It leaves an
# embedded Redis twice its maxmemory, and is at most half of what `ulimit -v` allows. Reloads.
memory_limit: auto

# The most of that which is kept for search structures (auto is 3/8), and for flow fields (1/8).
# Both give way to edits and to running jobs. Both reload.
cache_size: auto
field_cache_size: auto

# A job that takes longer than this is logged, with its client, world and op.
slow_job: 250ms

# Unread replies that one client may have before its jobs get `overloaded`.
unread_limit: 256MiB

# How much of the edit stream must be older than the history before it is trimmed.
# While Redis has room, trimming then waits up to ten minutes, or for eight times this much more,
# so that `pathyard export` can rebuild those versions.
checkpoint_after: 4MiB

# The longest wait for Redis before connecting again.
redis_timeout: 5s

# How long a worker may be silent before others take over its jobs. Give every worker the same.
lease: 5s

# How long SIGTERM waits: up to half of it for other workers to warm, and then for the jobs in hand.
drain_time: 25s

# How long a client's unread replies are kept after the last one.
reply_ttl: 5m

# How many workers may die holding a job before it goes to the dead stream.
max_attempts: 5

# Map files or world files (see docs/maps.md) to load at start, unless a world has the name already.
#   - name: keep
#     file: maps/keep.map
#     partition: main    # without it, every partition that is served
worlds: []
