#include "maps/world/edges.h"

#include <stdio.h>

enum { NS_PER_MASK = 20 };

#define REFUSE(error, ...) (snprintf((error)->cause, sizeof(error)->cause, __VA_ARGS__), false)

bool yard_edges_check(const yard_change *change, const yard_layers *layers, yard_edit_error *error)
{
    const bool is_ramp = change->feature->traits.fence.is_ramp;
    for (size_t i = 0; i < change->shape.point_count; i += 2) {
        const yard_absolute_cell *pair = &change->shape.points[i];
        if (i + 1 == change->shape.point_count ||
            !yard_grid_adjoins(layers->grid, yard_coordinates(pair[0]), yard_coordinates(pair[1])))
            return REFUSE(error, "the cells of edges[%zu] do not share an edge", i / 2);
        if (!yard_layers_have_floor(layers, pair[0].floor) ||
            !yard_layers_have_floor(layers, pair[1].floor))
            return REFUSE(error, "edges[%zu] is on a floor that the world lacks; it has %d", i / 2,
                          layers->floors.count);
        if ((pair[0].floor != pair[1].floor) != is_ramp)
            return REFUSE(error, "the cells of edges[%zu] must be on %s", i / 2,
                          is_ramp ? "different floors" : "one floor");
    }
    return true;
}

typedef struct {
    const yard_feature *ramp;
    const yard_overlay *overlay;
    const yard_layers *layers;
    yard_pace *pace;
    yard_edit_error *error;
    const yard_mask *own; /* one of the ramp's, which is being compared with its tile's others */
    bool is_valid;
} ramp_check;

static void compare_mask(void *context, const yard_mask *other, yard_cell corner)
{
    ramp_check *check = context;
    const yard_mask *own = check->own;
    yard_pace_add(check->pace, NS_PER_MASK);
    if (!other->feature->traits.fence.is_ramp || other->axis == own->axis ||
        yard_ramp_direction(other) != yard_ramp_direction(own))
        return;
    for (int32_t row = 0; check->is_valid && row < YARD_TILE; row++) {
        const uint32_t both = own->rows[row] & other->rows[row];
        if (!both)
            continue;
        const yard_absolute_cell cell = yard_layers_absolute(
            check->layers, (yard_cell){corner.x + __builtin_ctz(both), corner.y + row});
        check->is_valid = REFUSE(
            check->error,
            "a side of cell [%d,%d,%d] would lead to floor %d, and by \"%s\" to floor %d", cell.x,
            cell.y, cell.floor, yard_ramp_floor(own), other->feature->name, yard_ramp_floor(other));
    }
}

static void check_mask(void *context, const yard_mask *mask, yard_cell corner)
{
    ramp_check *check = context;
    if (mask->feature != check->ramp || !check->is_valid)
        return;
    check->own = mask;
    yard_overlay_each(check->overlay, yard_layers_block(check->layers), yard_rect_of(corner),
                      compare_mask, check);
}

bool yard_ramp_check(const yard_feature *ramp, const yard_overlay *overlay,
                     const yard_layers *layers, yard_pace *pace, yard_edit_error *error)
{
    ramp_check check = {ramp, overlay, layers, pace, error, NULL, true};
    yard_overlay_each(overlay, yard_layers_block(layers), ramp->traits.box, check_mask, &check);
    return check.is_valid;
}

static bool add_side(const yard_mask *mask, yard_cell cell, const yard_layers *layers,
                     uint64_t *balance)
{
    const yard_absolute_cell from = yard_layers_absolute(layers, cell);
    const yard_cell beyond = yard_cell_moved(yard_coordinates(from), yard_ramp_direction(mask), 1);
    const yard_absolute_cell to = {beyond.x, beyond.y, yard_ramp_floor(mask)};
    const bool goes_up = from.floor < to.floor;
    const yard_absolute_cell edge[] = {goes_up ? from : to, goes_up ? to : from};
    const uint64_t hash = yard_hash_extend(mask->feature->hash, edge, sizeof edge).low;
    *balance += goes_up ? hash : -hash;
    return yard_layers_hold(layers, from) && yard_layers_hold(layers, to) &&
           from.floor != to.floor &&
           yard_grid_adjoins(layers->grid, yard_coordinates(from), beyond);
}

bool yard_ramp_masks_check(const yard_overlay *tile, yard_cell corner, const yard_layers *layers,
                           uint64_t *balance)
{
    uint8_t leads_to[YARD_DIRECTIONS][YARD_TILE][YARD_TILE] = {0}; /* a floor, plus 1 */
    for (size_t i = 0; i < tile->masks.count; i++) {
        const yard_mask *mask = &tile->masks.items[i];
        for (int32_t y = 0; mask->feature->traits.fence.is_ramp && y < YARD_TILE; y++) {
            for (uint32_t left = mask->rows[y]; left; left &= left - 1) {
                const int32_t x = __builtin_ctz(left);
                uint8_t *known = &leads_to[yard_ramp_direction(mask)][y][x];
                if ((*known && *known != yard_ramp_floor(mask) + 1) ||
                    !add_side(mask, (yard_cell){corner.x + x, corner.y + y}, layers, balance))
                    return false;
                *known = (uint8_t)(yard_ramp_floor(mask) + 1);
            }
        }
    }
    return true;
}

typedef struct {
    const yard_layers *layers;
    const yard_feature *profile;
    bool of_ramps;
    yard_rect cells;
    yard_edge_visitor visit;
    void *context;
} edge_listing;

static void list_edges(void *context, const yard_mask *mask, yard_cell corner)
{
    const edge_listing *list = context;
    const yard_traits *traits = &mask->feature->traits;
    if (traits->kind != YARD_FENCE || (bool)traits->fence.is_ramp != list->of_ramps ||
        !yard_feature_acts_on(mask->feature, list->profile))
        return;
    for (int32_t y = 0; y < YARD_TILE; y++) {
        for (uint32_t left = mask->rows[y]; left; left &= left - 1) {
            const yard_cell cell = {corner.x + __builtin_ctz(left), corner.y + y};
            const yard_absolute_cell from = yard_layers_absolute(list->layers, cell);
            const yard_cell to =
                yard_cell_moved(yard_coordinates(from), yard_ramp_direction(mask), 1);
            const int32_t floor = list->of_ramps ? yard_ramp_floor(mask) : from.floor;
            if (yard_rect_holds(list->cells, cell))
                list->visit(list->context, mask->feature, from,
                            (yard_absolute_cell){to.x, to.y, floor});
        }
    }
}

void yard_edges_each(const yard_snapshot *snapshot, const yard_feature *profile, bool of_ramps,
                     yard_rect area, int32_t floor, yard_edge_visitor visit, void *context)
{
    const yard_layers *layers = &snapshot->layers;
    const yard_cell first = yard_layers_local(layers, (yard_absolute_cell){area.x, area.y, floor});
    edge_listing list = {layers, profile, of_ramps, {first.x, first.y, area.width, area.height},
                         visit,  context};
    yard_overlay_each(layers->overlay, yard_layers_block(layers), list.cells, list_edges, &list);
}
