# docker compose --file deploy/compose.yaml up --scale worker=4
#
# Games then connect to redis://127.0.0.1:6390. Port 6379 is left to the Redis that Debian's package
# starts. Set REDIS_PORT for another, and WORKER_MEMORY for more than 2 GiB a worker.
name: pathyard
services:
  redis:
    image: redis:7.2
    command: [redis-server, --appendonly, "yes", --maxmemory, 2gb, --maxmemory-policy, noeviction]
    ports: ["127.0.0.1:${REDIS_PORT:-6390}:6379"]
    volumes: [redis-data:/data]
    restart: unless-stopped

  worker:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      PATHYARD_REDIS: redis://redis:6379
    depends_on: [redis]
    mem_limit: ${WORKER_MEMORY:-2g} # sets `memory_limit`; each would otherwise take half of the host
    read_only: true
    cap_drop: [ALL]
    stop_grace_period: 30s # longer than drain_time
    restart: unless-stopped

volumes:
  redis-data:
