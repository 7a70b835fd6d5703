pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET GLOBAL libzstd)

add_library(yard_workers STATIC
  clock.c log.c offline.c save.c worker.c
  jobs/check.c jobs/field.c jobs/formation.c jobs/info.c jobs/job.c jobs/matrix.c jobs/op.c
  jobs/pairs.c jobs/path.c jobs/range.c jobs/regions.c jobs/spots.c jobs/steer.c jobs/stock.c
  jobs/terrain.c jobs/worlds.c
  protocol/changes.c protocol/fault.c protocol/features.c protocol/json.c protocol/shapes.c
  protocol/text.c
  replica/checkpoint.c replica/edit.c replica/history.c replica/limits.c replica/lookup.c
  replica/partition_ops.c replica/tokens.c replica/world_ops.c
  runtime/courier.c runtime/follower.c runtime/intake.c runtime/keeper.c runtime/metrics.c
  runtime/mirror.c runtime/outbox.c runtime/partition.c runtime/pool.c runtime/redis_store.c
  runtime/ticket.c)
target_link_libraries(yard_workers PUBLIC yard_maps yard_queue PkgConfig::JANSSON
                                   PRIVATE PkgConfig::ZSTD)
pathyard_strict(yard_workers)

add_subdirectory(embedded)
