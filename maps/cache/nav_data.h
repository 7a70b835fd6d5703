/* The structures that searches read, derived from a snapshot on first use and kept in a cache.
 * They are a pure function of the world and the profile, so no result depends on what the cache
 * holds. Every call here is safe from any thread. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "maps/base/geometry.h"
#include "maps/base/ghosts.h"
#include "maps/base/status.h"
#include "maps/base/stop.h"
#include "maps/nav/rules.h"
#include "maps/world/snapshot.h"

typedef struct yard_cache yard_cache;
typedef struct yard_nav_data yard_nav_data;

typedef struct {
    /* What is open, and what was used last, is never evicted, so that alone can exceed this. */
    size_t budget_bytes;
    bool portable_kernels;  /* do not use AVX2 even if the CPU has it; results are the same */
    unsigned build_threads; /* that a build of most of a large world may use; 0 means 1 */
} yard_cache_options;

typedef struct {
    size_t bytes, budget_bytes, navs;
    uint64_t hits, builds, evictions; /* of navigation grids, since creation */
    yard_rebuilds rebuilds;
    const char *kernels; /* "avx2" or "portable" */
} yard_cache_stats;

YARD_MUST_USE yard_status yard_cache_create(yard_cache_options options, yard_cache **out);

/* Every navigation grid must be closed first. Accepts NULL. */
void yard_cache_destroy(yard_cache *cache);

void yard_cache_set_budget(yard_cache *cache, size_t budget_bytes);

/* Frees about this much of what is not open, whatever the budget. False if there was nothing. */
bool yard_cache_evict(yard_cache *cache, size_t bytes);

yard_cache_stats yard_cache_read_stats(yard_cache *cache);

typedef enum {
    YARD_NAV_GRID_ONLY, /* enough for reachability, and for any search of the cells */
    YARD_NAV_JUMPS,     /* that, and what makes exact paths quick on even ground */
    YARD_NAV_HIERARCHY, /* that, and the distance tables of fast searches */
    YARD_NAV_CORNERS,   /* the grid, and the visibility graph of any-angle searches */
    YARD_NAV_DEPTHS,
} yard_nav_depth;

/* How a snapshot is looked at. */
typedef struct {
    yard_nav_depth depth;
    const yard_feature *profile; /* the snapshot's; NULL for its `default` */
    yard_gates gates;
    yard_nav_variant variant; /* YARD_NAV_CORNERS is always YARD_IN_PLANE */
    /* Ends a build, or a wait for another thread's, with YARD_STOPPED. The cache keeps a stopped
     * build, and the next call resumes it. This is no part of what is built. */
    yard_stop stop;
    bool is_transient; /* it is unlikely to be opened again, so it is evicted first */
    bool closes_zones; /* of control: the unit cannot be in them */
} yard_nav_spec;

/* Pins a snapshot's structures, building those that are missing or waiting for the thread that is
 * building them. Any number of threads may read the navigation grid.
 *
 * Snapshots share a navigation grid if they agree on bounds, grid, terrain, links, the areas and
 * fences that have a cell in the world, and all of the profile but its name. The navigation grid
 * keeps alive whichever of them came first, so look up anything else, such as an area by name, in
 * your own snapshot. */
YARD_MUST_USE yard_status yard_nav_open(yard_cache *cache, yard_snapshot *snapshot,
                                        yard_nav_spec spec, yard_nav_data **out);

typedef enum { YARD_NAV_ABSENT, YARD_NAV_BUILDING, YARD_NAV_READY } yard_nav_presence;

/* What opening it now would find. An instance that was evicted and restored is ready, though the
 * first search to need one of its own leaves' fields, or its jump table, makes that again. */
yard_nav_presence yard_nav_look_for(yard_cache *cache, const yard_snapshot *snapshot,
                                    yard_nav_spec spec);

/* Equal for two snapshots and specs only if they open the same data. */
yard_hash yard_nav_name(const yard_snapshot *snapshot, yard_nav_spec spec);

/* Accepts NULL. */
void yard_nav_close(yard_nav_data *data);

/* YARD_OK if a path joins the cells; else the first that holds of YARD_OUT_OF_BOUNDS,
 * YARD_START_BLOCKED, YARD_GOAL_BLOCKED and YARD_UNREACHABLE. It runs no search. */
YARD_MUST_USE yard_status yard_nav_reach(const yard_nav_data *data, yard_absolute_cell from,
                                         yard_absolute_cell to);

/* Writes what each cell of a row inside the world costs the unit; 0 if it cannot stand there. If
 * `is_bare`, walls are not grown by its body. */
void yard_nav_read_costs(const yard_nav_data *data, bool is_bare, yard_absolute_cell first,
                         int32_t count, uint16_t *costs);

/* Whether the unit can take any. */
bool yard_nav_has_links(const yard_nav_data *data);

/* Calls `visit` for each portal of the hierarchy in a region inside the world. */
void yard_nav_each_portal(const yard_nav_data *data, yard_rect region, int32_t floor,
                          void (*visit)(void *context, yard_absolute_cell portal), void *context);
