#include "maps/nav/reached.h"

#include <stdlib.h>

enum { REGION_NS = 20 };

void yard_reached_clear(yard_reached *reached)
{
    free(reached->places.items);
    free(reached->flags.items);
    *reached = (yard_reached){0};
}

bool yard_reached_begin(yard_reached *reached, const yard_nav_grid *nav, uint64_t from_component)
{
    const yard_link_edges *edges = &nav->link_edges;
    reached->nav = nav;
    reached->from_component = from_component;
    reached->places.count = 0;
    uint32_t own = yard_link_edges_place(edges, from_component);
    for (uint32_t other = 0; own < edges->component_count && other < edges->component_count;
         other++)
        if (yard_link_edges_lead(edges, own, other) &&
            !YARD_PUSH(reached->places, (uint32_t)(edges->components[other] >> 32)))
            return false;
    return YARD_PUSH(reached->places, (uint32_t)(from_component >> 32));
}

yard_block yard_reached_bounds(const yard_reached *reached)
{
    uint32_t ancestor = reached->places.items[0];
    for (size_t i = 1; i < reached->places.count; i++)
        for (uint32_t other = reached->places.items[i]; other != ancestor;)
            *(other > ancestor ? &other : &ancestor) >>= 1;
    yard_block block = reached->nav->columns;
    for (int bit = 31 - __builtin_clz(ancestor); bit-- > 0;)
        block = yard_block_half(block, (int)(ancestor >> bit & 1));
    return block;
}

static bool holds_region(const yard_reached *reached, const yard_reached_block *block,
                         uint32_t region)
{
    if (block->place > 1 && region < block->node->open_count)
        return block->has_open && reached->flags.items[block->first_flag + region];
    return yard_link_edges_join(&reached->nav->link_edges, reached->from_component,
                                (uint64_t)block->place << 32 | region);
}

bool yard_reached_half(yard_reached *reached, const yard_reached_block *whole, int half,
                       yard_stop stop, yard_reached_block *out)
{
    const yard_component_tree *node = whole->node->halves[half];
    const uint32_t place = whole->place << 1 | (uint32_t)half;
    *out = (yard_reached_block){node, yard_block_half(whole->columns, half), place,
                                whole->first_flag + whole->node->open_count,
                                .has_any = !reached->from_component && node->highest_cost > 0};
    bool may_have_open = whole->has_open;
    for (size_t i = 0; reached->from_component && i < reached->places.count; i++) {
        const uint32_t other = reached->places.items[i];
        may_have_open |= other == whole->place;
        out->has_any |=
            other >= place && other >> (__builtin_clz(place) - __builtin_clz(other)) == place;
    }
    const size_t regions = may_have_open ? node->open_count : 0;
    if (!yard_meter(stop, (1 + regions) * REGION_NS + reached->places.count) ||
        (regions > 0 && !YARD_RESERVE(reached->flags, out->first_flag + regions)))
        return false;
    for (size_t region = 0; region < regions; region++)
        out->has_open |= reached->flags.items[out->first_flag + region] =
            holds_region(reached, whole, whole->node->region_from[half][region]);
    out->has_any |= out->has_open;
    return true;
}

bool yard_reached_holds(const yard_reached *reached, const yard_reached_block *column,
                        int32_t floor, uint16_t local)
{
    return !reached->from_component ||
           holds_region(reached, column, yard_column_region(column->node, floor, local));
}
