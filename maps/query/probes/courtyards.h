/* Courtyards: the strongly connected components of the world while every gate is shut, and the
 * gates between them. */
#pragma once
#include "maps/base/array.h"
#include "maps/query/component_map.h"
#include "maps/query/query.h"

typedef struct {
    yard_absolute_cell cell; /* one of its own */
    uint32_t size;
    uint32_t group; /* the first courtyard joined to it both ways, with the gates as they are */
} yard_courtyard;

typedef struct {
    const char *name;              /* the snapshot's */
    bool is_open;                  /* to this profile */
    size_t first_side, side_count; /* in `sides`: the courtyards that it leads to, in order */
} yard_gate;

/* A zeroed one is empty. */
typedef struct {
    YARD_ARRAY(yard_courtyard) yards;
    YARD_ARRAY(yard_gate) gates;
    YARD_ARRAY(uint32_t) sides;

    yard_nav_data *shut;
    yard_component_map by_component;
} yard_courtyards;

/* `data` has the gates as they are, and must stay open meanwhile. Clear the result either way. */
YARD_MUST_USE yard_status yard_courtyards_find(yard_courtyards *found, yard_cache *cache,
                                               yard_snapshot *snapshot, const yard_feature *profile,
                                               const yard_nav_data *data, yard_searcher *searcher);
void yard_courtyards_clear(yard_courtyards *found);

#define YARD_NO_COURTYARD UINT32_MAX

/* None for a cell that is outside, blocked or in a gate. */
uint32_t yard_courtyard_at(const yard_courtyards *found, yard_absolute_cell cell);
