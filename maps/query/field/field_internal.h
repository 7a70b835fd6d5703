/* What the field cache and the fields in it know of each other. */
#pragma once
#include <sys/queue.h>

#include "maps/query/field/flow_tile.h"

typedef struct {
    _Atomic(const yard_flow_tile *) flow_tile; /* NULL until the tile is first read */
    _Atomic uint32_t base;
} yard_flow_tile_slot;

struct yard_field {
    yard_index_entry entry;
    yard_field_cache *cache;
    yard_field_format format;
    size_t own_bytes; /* beside its flow tiles */

    yard_link_edge_list link_edges;
    /* Only in a fast field for units that pay on entry, whose goals do not have the label 0. */
    yard_cell_set goals;

    /* Either every cell, or a portal potentials and a slot for each tile. */
    uint8_t *cells;
    yard_potentials potentials;
    pthread_mutex_t extending; /* the portal potentials */
    yard_flow_tile_slot *slots;
    size_t slot_count;

    /* Under the cache's lock. */
    bool is_solved, has_failed;
    unsigned pins;
    TAILQ_ENTRY(yard_field) idle_link;
};

struct yard_field_cache {
    pthread_mutex_t lock;
    pthread_cond_t solved;
    yard_index fields;
    TAILQ_HEAD(, yard_field) idle; /* unpinned, the least recently used first */
    size_t budget_bytes, own_bytes;
    uint64_t hits, solves;

    yard_interner flow_tiles;
    _Atomic uint64_t tiles_made, tiles_reused;
};

/* Fills in a field that has only its cache and format. */
YARD_MUST_USE yard_status yard_field_solve(yard_field *field, const yard_nav_data *nav,
                                           yard_searcher *searcher, const yard_field_query *query);

void yard_field_free(yard_field *field);
