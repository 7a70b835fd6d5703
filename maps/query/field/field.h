/* Flow fields: for every cell, the direction, heading or cost to the goal whose cost and bias
 * together are least. A field of costs holds that sum. There are two kinds.
 *
 * A fast field is made of flow tiles, as in Emerson's "Crowd pathfinding and steering using flow
 * field tiles". Solving it finds only the distances of portals (potentials.h), and a tile is
 * filled when it is first read (flow_tile.h). Unlike his, a tile takes every portal's distance
 * into account and not one route's, so one field serves all starts. A dense field (dense.h) is
 * solved for all cells at once. It serves exact mode, headings, and whatever a fast field
 * declines. One that leads away from threats is dense, but only near them (flee.h). Headings are
 * first solved only for the cells that are wanted, and for all once others are wanted too.
 *
 * Following directions always reaches a goal, and never circles. A field is a pure function of
 * the navigation grid and the query, and is cached under their hash. Every call is safe from any
 * thread. */
#pragma once
#include "maps/base/ghosts.h"
#include "maps/query/field/types.h"

/* Equal for two fields only if they have the same values. */
yard_hash yard_field_name(const yard_nav_data *data, const yard_field_query *query);

/* Answers as yard_field_open would about the goals, without solving anything. */
YARD_MUST_USE yard_status yard_field_check_goals(const yard_nav_data *data, yard_searcher *searcher,
                                                 const yard_field_query *query);

/* Open fields are never evicted, so they alone can exceed the budget. NULL if memory ran out. */
yard_field_cache *yard_field_cache_create(size_t budget_bytes);

/* Every field must be closed first. Accepts NULL. */
void yard_field_cache_destroy(yard_field_cache *cache);

void yard_field_cache_set_budget(yard_field_cache *cache, size_t budget_bytes);

/* Frees about this much of what is not open, whatever the budget. False if there was nothing. */
bool yard_field_cache_evict(yard_field_cache *cache, size_t bytes);

typedef struct {
    size_t bytes, fields;
    uint64_t hits, solves;             /* of fields, since creation */
    uint64_t tiles_made, tiles_reused; /* of fast fields; a reused tile came from another field */
    yard_rebuilds rebuilds;
} yard_field_stats;

yard_field_stats yard_field_cache_read_stats(yard_field_cache *cache);

/* Finds the field, waits for the thread that is solving it, or solves it; only in the last case is
 * *was_cached false. YARD_OUT_OF_BOUNDS or YARD_GOAL_BLOCKED if no goal is usable, and
 * YARD_ERR_TOO_LARGE if `within` covers too many cells. */
YARD_MUST_USE yard_status yard_field_open(yard_field_cache *cache, const yard_nav_data *data,
                                          yard_searcher *searcher, const yard_field_query *query,
                                          yard_field **out, bool *was_cached);

/* Accepts NULL. */
void yard_field_close(yard_field *field);

/* These take the navigation grid that the field was opened with. */

typedef struct {
    const char *name; /* the navigation grid's */
    yard_absolute_cell from, to;
} yard_field_link;

/* Sets the nth of the links that the field leads into. False if there are no more. */
bool yard_field_link_at(const yard_field *field, const yard_nav_data *data, size_t index,
                        yard_field_link *link);

/* Writes the cells of a region that lies inside the world, row by row. */
YARD_MUST_USE yard_status yard_field_read_region(yard_field *field, const yard_nav_data *data,
                                                 yard_rect region, int32_t floor, uint8_t *cells,
                                                 yard_stop stop);

/* Writes each cell's value as a number. A cell outside the world has no way. */
YARD_MUST_USE yard_status yard_field_read_cells(yard_field *field, const yard_nav_data *data,
                                                const yard_absolute_cell *cells, size_t count,
                                                double *values, yard_stop stop);
