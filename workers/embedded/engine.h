/* Pathyard inside a game's own process, with no Redis, in C or C++. The manual is engine.md.
 *
 * Calls run on the caller's thread, and one thread at a time may use an engine. What a call returns
 * lasts until the next call on that engine, but for pathyard_engine_field. After a failure (false
 * or NULL), pathyard_engine_error says why. A NULL engine fails every call. */
#ifndef PATHYARD_ENGINE_H
#define PATHYARD_ENGINE_H
#include <pathyard/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pathyard_engine pathyard_engine;

/* Search structures and flow fields each keep up to `cache_bytes`; 0 means 256 MiB. These two
 * return NULL if memory ran out. */
pathyard_engine *pathyard_engine_create(size_t cache_bytes);

/* Another engine with the same worlds and caches, for another thread. */
pathyard_engine *pathyard_engine_share(const pathyard_engine *engine);

/* Accepts NULL. */
void pathyard_engine_destroy(pathyard_engine *engine);

const char *pathyard_engine_error(const pathyard_engine *engine);

/* Creates or replaces a world, from any file that `pathyard load` reads. */
bool pathyard_engine_load(pathyard_engine *engine, const char *world, const char *file);

/* Any edit or job of the protocol. Each returns the reply's JSON. `data` may be NULL. */
const char *pathyard_engine_edit(pathyard_engine *engine, const char *json, const void *data,
                                 size_t data_size);
const char *pathyard_engine_job(pathyard_engine *engine, const char *json);

/* A flow field that the last job stored, as a worker would put it in Redis, by the `key` in its
 * reply; NULL means its first. The bytes last until the next job. `size` may be NULL. */
const void *pathyard_engine_field(pathyard_engine *engine, const char *key, size_t *size);

typedef enum { PATHYARD_FAST, PATHYARD_EXACT, PATHYARD_ANY_ANGLE } pathyard_mode;

/* A path with no JSON. Its fields are the protocol's. Start from zeros: releases add fields at the
 * end, which is why the inline function below passes on its size. */
typedef struct {
    const char *world, *profile; /* a NULL profile is "default" */
    pathyard_cell from, to;
    pathyard_mode mode;
    bool smooth, partial, escape;
    double within, turn_radius;
} pathyard_query;

const pathyard_answer *pathyard_engine_path_sized(pathyard_engine *engine,
                                                  const pathyard_query *query, size_t size);

/* That there is no path is an answer's status, not a failure. */
static inline const pathyard_answer *pathyard_engine_path(pathyard_engine *engine,
                                                          const pathyard_query *query)
{
    return pathyard_engine_path_sized(engine, query, sizeof *query);
}

/* Replicating movement. These need no engine, and keep nothing between calls. */

/* The entity's strategy, which sender and receiver both have. It may have no points. */
typedef struct {
    const pathyard_point *points;
    size_t count;
} pathyard_route;

/* What a sender transmits. Times are in seconds, and speeds in cells a second. */
typedef struct {
    double time;
    pathyard_point position, velocity;
    uint32_t leg; /* of the route, from 1, along which it moves on; 0 to keep its velocity */
} pathyard_update;

/* One entity's sender. Start from zeros, and again when its route changes. */
typedef struct {
    bool has_sent;
    pathyard_update sent;
} pathyard_sender;

/* Call it each tick with the truth. If it returns true, transmit sender->sent. A velocity that is
 * not finite counts as none; with a threshold that is negative or NaN, every tick sends. */
bool pathyard_track(pathyard_sender *sender, pathyard_route route, double threshold, double time,
                    pathyard_point position, pathyard_point velocity);

/* Where a receiver shows the entity, given the latest update; NAN if that is NULL. */
pathyard_point pathyard_predict(const pathyard_update *update, pathyard_route route, double time);

#ifdef __cplusplus
}
#endif
#endif
