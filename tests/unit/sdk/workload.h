/* A fixed set of simulated worlds, and requests that between them use every op and search. It goes
 * through the public engine library alone. */
#pragma once
#include <pathyard/engine.h>

/* Single quotes stand for double ones, here and in the requests. */
typedef struct {
    const char *name;
    const char *fields; /* more of `world.create` */
    bool has_costs;
    bool has_deck; /* a second floor, which is empty until `fields` paints it */
} workload_world;

enum { WORKLOAD_WORLDS = 8, WORKLOAD_SIDE = 200 };
extern const workload_world workload_worlds[WORKLOAD_WORLDS];

/* Each is for the world "w". They are run in order, since some are edits. NULL ends the list. */
extern const char *const workload_requests[];

/* These return the reply, or NULL as the library does. */
const char *workload_create(pathyard_engine *engine, const workload_world *world);
const char *workload_send(pathyard_engine *engine, const char *request);

/* FNV-1a, continued from `hash`, of a reply's results and of the first field that it stored. It
 * leaves out what may differ between runs or releases: versions, keys, cache hits and messages. */
uint64_t workload_hash(pathyard_engine *engine, const char *reply, uint64_t hash);
