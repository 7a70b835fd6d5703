#include "maps/hierarchy/lowest.h"

#include <stdlib.h>

#include "maps/base/meter.h"

enum { KNOWN_LEAF_NS = 2000 };

/* A column while it is being made. */
typedef struct {
    const yard_lowest_builder *work;
    const yard_nav_grid *nav;
    yard_cell place;
    const void *kept; /* a reference that keeps the choices of ramp portals alive */
    const yard_leaf *leaves[YARD_MAX_FLOORS];
    uint32_t end_counts[YARD_MAX_FLOORS];
    yard_ramp_end ends[YARD_MAX_FLOORS][YARD_MAX_RAMP_ENDS];
} column_draft;

void yard_lowest_scratch_clear(yard_lowest_scratch *scratch)
{
    yard_leaf_scratch_clear(&scratch->leaf);
    free(scratch->choices.items);
    free(scratch->edges.items);
}

/* A reference, or NULL if memory ran out. `base` is an earlier leaf, or NULL. */
static const yard_leaf *build_leaf(const yard_lowest_builder *work, yard_cell tile,
                                   const uint64_t portals[YARD_SIDES], yard_ramp_ends ramps,
                                   const yard_leaf *base)
{
    yard_hierarchy *hierarchy = work->hierarchy;
    const size_t number = yard_nav_tile_number(hierarchy->grid, tile);
    const yard_leaf_source source = {hierarchy->grid->nav_tiles[number], portals,
                                     yard_short_links_in(&hierarchy->links, number), ramps};
    return hierarchy->leaves[number] =
               base && yard_leaf_is_made_of(base, &source)
                   ? yard_interned_retain(base)
                   : yard_leaf_derive(hierarchy->interner, hierarchy->kernels, &work->scratch->leaf,
                                      &source);
}

static const yard_nav_tile *tile_on(const column_draft *draft, int32_t floor)
{
    return yard_nav_tile_at(draft->nav, yard_nav_tile_raised(draft->nav, draft->place, floor));
}

/* A bit for each climb that one of a tile's steps may make. */
static uint64_t climbs_from(const yard_nav_tile *tile)
{
    uint64_t climbs = 0;
    for (size_t i = 0; tile->ramps && i < tile->ramps->count; i++)
        if (tile->ramps->steps[i].is_allowed && tile->ramps->steps[i].climb > 0)
            climbs |= UINT64_C(1) << tile->ramps->steps[i].climb;
    return climbs;
}

/* False if memory ran out. */
static bool add_choice(column_draft *draft, yard_ramp_choice choice)
{
    const yard_lowest_builder *work = draft->work;
    yard_interner *interner = work->hierarchy->interner;
    choice.portals = yard_ramp_portals_derive(interner, work->hierarchy->kernels, &choice.pair,
                                              &work->scratch->leaf.sweep, work->stop);
    const void *both[] = {choice.portals, draft->kept};
    draft->kept = choice.portals ? yard_interned_hold_all(interner, both, both[1] ? 2 : 1) : NULL;
    yard_interned_release(interner, both[0]);
    yard_interned_release(interner, both[1]);
    return draft->kept && YARD_PUSH(work->scratch->choices, choice);
}

/* Lists the ramp portals of each pair of floors, from the lowest. False if memory ran out. */
static bool choose_ramps(column_draft *draft)
{
    yard_surroundings around = {0};
    draft->work->scratch->choices.count = 0;
    for (int32_t floor = 0; floor < draft->nav->floors.count; floor++) {
        const yard_nav_tile *lower = tile_on(draft, floor);
        for (uint64_t rest = climbs_from(lower); rest; rest &= rest - 1) {
            const int32_t climb = __builtin_ctzll(rest);
            if (!around.share)
                around = yard_surroundings_of(draft->nav,
                                              yard_rect_grown(yard_rect_of(draft->place), 1));
            const yard_floor_pair pair = {lower, tile_on(draft, floor + climb), climb, around};
            if (!add_choice(draft, (yard_ramp_choice){pair, .floor = floor}))
                return false;
        }
    }
    return true;
}

/* Gives each pair of floors up to `ration` steps, and those that it requires. False if a leaf would
 * have too many. There must be room for the edges, whose ends are counted among the ramps'. */
static bool place_ramps(column_draft *draft, uint32_t ration)
{
    yard_lowest_scratch *scratch = draft->work->scratch;
    memset(draft->end_counts, 0, sizeof draft->end_counts);
    scratch->edges.count = 0;
    for (size_t i = 0; i < scratch->choices.count; i++) {
        const yard_ramp_choice *choice = &scratch->choices.items[i];
        const yard_ramp_portals *portals = choice->portals;
        for (uint32_t k = 0; k < portals->count && (k < portals->required || k < ration); k++) {
            const yard_ramp_step step = portals->steps[k];
            const yard_ramp_end ends[2] = {
                {step.cell_index, step.direction},
                {(uint16_t)(step.cell_index + yard_cell_index_offset(step.direction)),
                 (uint16_t)yard_opposite(step.direction)}};
            yard_column_edge edge = {
                {(uint16_t)choice->floor, (uint16_t)(choice->floor + step.climb)},
                .units = yard_ramp_step_units(&choice->pair, step)};
            for (int end = 0; end < 2; end++) {
                uint32_t *count = &draft->end_counts[edge.floors[end]];
                if (*count == YARD_MAX_RAMP_ENDS)
                    return false;
                edge.ends[end] = (uint16_t)*count;
                draft->ends[edge.floors[end]][(*count)++] = ends[end];
            }
            scratch->edges.items[scratch->edges.count++] = edge;
        }
    }
    return true;
}

/* False, with no ramps placed, if even those that are required are too many. */
static bool ration_ramps(column_draft *draft)
{
    for (uint32_t ration = YARD_MAX_RAMP_ENDS; ration > 0; ration /= 2)
        if (place_ramps(draft, ration))
            return true;
    draft->work->scratch->choices.count = 0;
    place_ramps(draft, 0);
    return false;
}

/* The upper loop of a link whose lower one is at `place`. Both leaves list links in one order. */
static const yard_leaf_edge *other_loop(yard_leaf_edges lower, uint32_t place,
                                        yard_leaf_edges upper)
{
    const int32_t shift = lower.items[place].shift;
    uint32_t earlier = 0;
    for (uint32_t i = 0; i < place; i++)
        earlier += lower.items[i].shift == shift;
    const yard_leaf_edge *other = upper.items;
    while (other->shift != -shift || earlier-- > 0)
        other++;
    return other;
}

/* Gives the ramps' ends their leaves' numbers, and adds the links. There must be room for them. */
static void finish_edges(const column_draft *draft)
{
    yard_lowest_scratch *scratch = draft->work->scratch;
    for (size_t i = 0; i < scratch->edges.count; i++) {
        yard_column_edge *edge = &scratch->edges.items[i];
        for (int end = 0; end < 2; end++)
            edge->ends[end] += (uint16_t)yard_leaf_link_end_count(draft->leaves[edge->floors[end]]);
    }
    for (int32_t floor = 0; floor < draft->nav->floors.count; floor++) {
        const yard_leaf_edges edges = draft->leaves[floor]->edges;
        for (uint32_t i = 0; i < edges.count; i++) {
            const yard_leaf_edge *own = &edges.items[i];
            const int32_t upper = floor + yard_link_shift_climb(own->shift);
            if (upper > floor)
                scratch->edges.items[scratch->edges.count++] = (yard_column_edge){
                    {(uint16_t)floor, (uint16_t)upper},
                    {own->ends[0], other_loop(edges, i, draft->leaves[upper]->edges)->ends[0]},
                    own->units,
                    own->shift};
        }
    }
}

/* For a draft whose ramps are chosen. */
static const yard_column *make_column(column_draft *draft, uint64_t portals[][YARD_SIDES],
                                      const yard_column *base)
{
    const yard_lowest_builder *work = draft->work;
    const yard_hierarchy *hierarchy = work->hierarchy;
    const int32_t floors = draft->nav->floors.count;
    const bool is_too_dense = !ration_ramps(draft);
    int32_t made = 0;
    for (; made < floors; made++) {
        const yard_leaf *earlier = base ? base->floors[made].leaf : NULL;
        draft->leaves[made] =
            build_leaf(work, yard_nav_tile_raised(draft->nav, draft->place, made), portals[made],
                       (yard_ramp_ends){draft->ends[made], draft->end_counts[made]}, earlier);
        if (!draft->leaves[made])
            break;
        const bool is_quick =
            draft->leaves[made] == earlier || !draft->leaves[made]->cluster.stride;
        yard_meter_only(work->stop, is_quick ? KNOWN_LEAF_NS : YARD_LEAF_NS);
    }
    const yard_column *column = NULL;
    if (made == floors) {
        finish_edges(draft);
        const yard_column_source source = {
            draft->leaves,
            floors,
            {work->scratch->edges.items, (uint32_t)work->scratch->edges.count},
            is_too_dense,
            hierarchy->is_instance,
            draft->kept};
        column = yard_column_derive(hierarchy->interner, hierarchy->kernels, &source, work->stop);
    }
    while (made > 0)
        yard_interned_release(hierarchy->interner, draft->leaves[--made]);
    return column;
}

const yard_cluster *yard_lowest_build(const yard_lowest_builder *work, yard_cell column,
                                      const yard_cluster *base)
{
    const yard_hierarchy *hierarchy = work->hierarchy;
    const yard_nav_grid *nav = hierarchy->grid;
    yard_lowest_scratch *scratch = work->scratch;
    uint64_t portals[YARD_MAX_FLOORS][YARD_SIDES];
    yard_borders_find((yard_borders){nav, hierarchy->kernels, work->similar, &scratch->borders,
                                     &scratch->leaf.sweep, work->stop},
                      column, portals);
    if (nav->floors.count == 1)
        return (const yard_cluster *)build_leaf(work, column, portals[0], (yard_ramp_ends){0},
                                                (const yard_leaf *)base);
    column_draft draft; /* too large to zero for every column */
    draft.work = work;
    draft.nav = nav;
    draft.place = column;
    draft.kept = NULL;
    const size_t max_edges = (size_t)nav->floors.count * (YARD_MAX_RAMP_ENDS + YARD_MAX_LINK_ENDS);
    const yard_column *made = YARD_RESERVE(scratch->edges, max_edges) && choose_ramps(&draft)
                                  ? make_column(&draft, portals, (const yard_column *)base)
                                  : NULL;
    yard_interned_release(hierarchy->interner, draft.kept);
    return (const yard_cluster *)made;
}
