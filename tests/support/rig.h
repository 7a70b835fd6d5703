/* The engine as one thread uses it: a cache, a searcher and one open navigation grid. */
#pragma once
#include "maps/cache/nav_data.h"
#include "maps/query/path/path.h"
#include "tests/support/grid.h"

/* The service's default. */
#define RIG_BUDGET_BYTES ((size_t)512 << 20)

typedef struct {
    yard_cache *cache;
    yard_searcher *searcher;
    yard_nav_data *nav; /* NULL until a snapshot is shown */
} rig;

rig rig_create(yard_cache_options options);

/* With the default options and a cold cache, already showing `map`. */
rig rig_create_for(const grid *map);

void rig_destroy(rig *engine);

/* Closes the navigation grid and opens one of `snapshot`, hierarchy included. */
void rig_show(rig *engine, yard_snapshot *snapshot);

/* The same for the navigation grid that paths of a mode need. */
void rig_show_for(rig *engine, yard_snapshot *snapshot, yard_mode mode);

/* A path that is known to exist. It is valid until the next search. */
yard_path rig_path(rig *engine, yard_path_query query);
