#include "bake/edges.h"

#include <stdlib.h>

enum { MAX_EDGES = 1 << 16 }; /* in one feature, which keeps its edit within the limit on work */

typedef struct {
    bool is_ramp;
    YARD_ARRAY(yard_absolute_cell) ends; /* of the edges that are not yet placed */
    size_t placed, features;
} edge_list;

/* A ledge hides what is beyond it, as the side of a ramp does. */
static yard_status place(edge_list *edges, yard_snapshot **world)
{
    if (edges->ends.count == 0)
        return YARD_OK;
    const char *stem = edges->is_ramp ? "baked/ramps" : "baked/ledges";
    yard_string name = ++edges->features == 1 ? yard_sprintf("%s", stem)
                                              : yard_sprintf("%s:%zu", stem, edges->features);
    const yard_feature feature = {
        .name = name.text,
        .traits = {.kind = YARD_FENCE,
                   .fence = {.is_ramp = edges->is_ramp, .is_opaque = !edges->is_ramp}}};
    const yard_change change = {.action = YARD_PLACE,
                                .feature = &feature,
                                .shape = {.kind = YARD_SHAPE_CELLS,
                                          .points = edges->ends.items,
                                          .point_count = edges->ends.count}};
    edges->placed += edges->ends.count / 2;
    edges->ends.count = 0;
    return yard_bake_edit(world, &change, 1);
}

static yard_absolute_cell cell_of(const yard_level *level, const yard_span *span)
{
    return (yard_absolute_cell){level->bounds.x + span->x, level->bounds.y + span->y, span->floor};
}

static yard_status add(const yard_level *level, edge_list *edges, const yard_span *a,
                       const yard_span *b, yard_snapshot **world)
{
    if (!YARD_PUSH(edges->ends, cell_of(level, a)) || !YARD_PUSH(edges->ends, cell_of(level, b)))
        return YARD_ERR_NOMEM;
    return edges->ends.count / 2 < MAX_EDGES ? YARD_OK : place(edges, world);
}

/* The span beside this one on its floor, if neither has a step across their edge; else NULL. */
static const yard_span *across_ledge(const yard_level *level, const yard_span *span, unsigned side)
{
    yard_range next =
        yard_level_column(level, yard_level_beside(level, yard_span_cell(span), side)).spans;
    for (uint32_t i = next.first; i < next.end; i++) {
        const yard_span *other = &level->spans.items[i];
        if (other->floor == span->floor &&
            other->steps[yard_level_opposite(level, side)] == YARD_NO_STEP)
            return other;
    }
    return NULL;
}

yard_status yard_edges_place(const yard_level *level, yard_snapshot **world,
                             yard_edge_counts *counts)
{
    edge_list ramps = {.is_ramp = true};
    edge_list fences = {.is_ramp = false};
    yard_status status = YARD_OK;
    for (uint32_t i = 0; status == YARD_OK && i < level->spans.count; i++) {
        const yard_span *span = &level->spans.items[i];
        unsigned sides = span->floor == YARD_NO_FLOOR ? 0 : level->sides / 2;
        for (unsigned side = 0; status == YARD_OK && side < sides; side++) {
            uint32_t next = yard_level_step(level, i, side);
            const yard_span *other =
                next == YARD_NO_SPAN ? across_ledge(level, span, side) : &level->spans.items[next];
            if (other && next == YARD_NO_SPAN)
                status = add(level, &fences, span, other, world);
            else if (other && other->floor != span->floor)
                status = add(level, &ramps, span, other, world);
        }
    }
    status = status == YARD_OK ? place(&ramps, world) : status;
    status = status == YARD_OK ? place(&fences, world) : status;
    *counts = (yard_edge_counts){ramps.placed, fences.placed};
    free(ramps.ends.items);
    free(fences.ends.items);
    return status;
}
