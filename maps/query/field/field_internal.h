/* What solving a field and reading it share. */
#pragma once

#include "maps/base/lru.h"
#include "maps/cache/nav_data_internal.h"
#include "maps/query/field/flow_tile.h"
#include "maps/query/field/pages.h"

typedef struct {
    _Atomic(const yard_flow_tile *) flow_tile; /* NULL until the tile is first read */
    _Atomic uint32_t base;
} yard_flow_tile_slot;

struct yard_field {
    yard_lru_item item;
    yard_field_cache *cache;
    yard_field_format format;

    yard_link_edge_list link_edges;
    /* Only in a fast field whose goals do not all have the label 0: with a bias, or for units that
     * pay on entry. */
    yard_cell_set goals;

    /* Every cell, or those near threats, or portal potentials and a slot for each tile. */
    yard_field_pages pages;
    yard_rect part; /* unless it is empty, the only cells whose headings the pages have */
    yard_potentials potentials;
    pthread_mutex_t extending; /* the potentials' lock */
    yard_flow_tile_slot *slots;
    size_t slot_count;
};

struct yard_field_cache {
    yard_lru lru; /* its interner has the flow tiles */
    _Atomic uint64_t tiles_made, tiles_reused;
};
