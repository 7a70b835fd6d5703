#include "workers/protocol/positions.h"

#include <stdlib.h>
#include <string.h>

#include "maps/world/cover.h"
#include "maps/world/shape.h"
#include "workers/protocol/shapes.h"

enum { MILLION = 1000000 };

static bool allocate(yard_json value, size_t count, yard_positions *positions)
{
    positions->count = count;
    positions->points = calloc(count + 1, sizeof *positions->points);
    return positions->points || yard_refuse_for_memory(value.fault);
}

static bool read_pair(const yard_json *list, size_t first, double min, yard_point *pair)
{
    return yard_json_real(yard_json_item(list, first), min, YARD_MAX_POSITION, &pair->x) &&
           yard_json_real(yard_json_item(list, first + 1), min, YARD_MAX_POSITION, &pair->y);
}

static bool read_rect(yard_json value, yard_positions *positions)
{
    if (json_array_size(value.value) != 4)
        return yard_json_refuse(value, YARD_BAD_REQUEST, "expected [x, y, width, height]");
    return allocate(value, 2, positions) &&
           read_pair(&value, 0, -YARD_MAX_POSITION, &positions->points[0]) &&
           read_pair(&value, 2, 0, &positions->points[1]);
}

static bool read_circle(yard_json value, yard_positions *positions)
{
    if (json_array_size(value.value) != 3)
        return yard_json_refuse(value, YARD_BAD_REQUEST, "expected [x, y, radius]");
    return allocate(value, 1, positions) &&
           read_pair(&value, 0, -YARD_MAX_POSITION, positions->points) &&
           yard_json_real(yard_json_item(&value, 2), 0, YARD_MAX_POSITION, &positions->length);
}

static bool read_points(const yard_json *list, size_t count, yard_point *points)
{
    for (size_t i = 0; i < count; i++)
        if (!yard_json_point(yard_json_item(list, i), YARD_MAX_POSITION, &points[i]))
            return false;
    return true;
}

static bool read_edges(const yard_json *list, size_t count, yard_point *points)
{
    for (size_t i = 0; i < count; i++) {
        yard_json edge = yard_json_item(list, i);
        if (json_array_size(edge.value) != 2)
            return yard_json_refuse(edge, YARD_BAD_REQUEST, "expected [[x, y], [x, y]]");
        if (!read_points(&edge, 2, &points[2 * i]))
            return false;
    }
    return true;
}

static bool has_edges(const yard_positions *positions)
{
    return strcmp(positions->field, "edges") == 0;
}

bool yard_positions_read(yard_json value, yard_positions *positions, yard_shape *shape)
{
    positions->field = value.key;
    shape->kind = has_edges(positions) ? YARD_SHAPE_CELLS : yard_shape_kind_of(value.key);
    if (shape->kind == YARD_SHAPE_RECT)
        return read_rect(value, positions);
    if (shape->kind == YARD_SHAPE_CIRCLE)
        return read_circle(value, positions);
    size_t count = 0;
    if (!yard_json_list(value, YARD_MAX_BODY_VALUES, &count))
        return false;
    if (count == 0 && shape->kind != YARD_SHAPE_CELLS)
        return yard_json_refuse(value, YARD_BAD_REQUEST, "expected at least one point");
    if (has_edges(positions))
        return allocate(value, 2 * count, positions) &&
               read_edges(&value, count, positions->points);
    return allocate(value, count, positions) && read_points(&value, count, positions->points);
}

/* In cells. */
static double min_length(const yard_traits *traits)
{
    return traits->kind == YARD_LINK ? 0 : YARD_MIN_UNIT_RADIUS;
}

static double max_length(const yard_traits *traits)
{
    return traits->kind == YARD_LINK ? YARD_MAX_LINK_COST : YARD_MAX_UNIT_SIZE / 2.0;
}

static void set_length(yard_traits *traits, double cells)
{
    uint64_t millionths = (uint64_t)(cells * MILLION + 0.5);
    if (traits->kind == YARD_LINK) {
        traits->link.cost = (uint32_t)(millionths / MILLION);
        traits->link.cost_millionths = (uint32_t)(millionths % MILLION);
    } else {
        traits->profile.radius_millionths = (uint32_t)millionths;
    }
}

bool yard_length_read(yard_json value, yard_positions *positions, yard_traits *traits)
{
    positions->has_length = true;
    if (positions->is_in_world)
        return yard_json_real(value, 0, YARD_MAX_POSITION, &positions->length);
    double cells = 0;
    if (!yard_json_real(value, min_length(traits), max_length(traits), &cells))
        return false;
    set_length(traits, cells);
    return true;
}

static bool refuse_far(yard_json place)
{
    return yard_json_refuse(place, YARD_BAD_REQUEST, "it is too large, or too far from the world");
}

static bool to_plane(yard_point position, const yard_snapshot *world, yard_json place,
                     yard_point *point)
{
    *point = yard_frame_to_plane(yard_snapshot_frame(world), position);
    return yard_cover_reaches(*point) || refuse_far(place);
}

static bool to_cell(yard_point position, const yard_snapshot *world, yard_json place,
                    yard_absolute_cell *cell)
{
    yard_point point;
    if (!to_plane(position, world, place, &point))
        return false;
    *cell = yard_cover_cell(yard_snapshot_grid(world), point);
    return true;
}

static bool to_cells(const yard_positions *positions, const yard_snapshot *world, yard_json place,
                     yard_shape *shape)
{
    yard_absolute_cell *cells = calloc(positions->count + 1, sizeof *cells);
    shape->points = cells;
    shape->point_count = positions->count;
    if (!cells)
        return yard_refuse_for_memory(place.fault);
    bool ok = true;
    for (size_t i = 0; ok && i < positions->count; i++)
        ok = to_cell(positions->points[i], world, place, &cells[i]);
    return ok;
}

static bool to_outline(const yard_point *points, size_t count, const yard_snapshot *world,
                       yard_json place, yard_shape *shape)
{
    yard_point *outline = calloc(count, sizeof *outline);
    shape->outline = outline;
    shape->point_count = count;
    if (!outline)
        return yard_refuse_for_memory(place.fault);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = to_plane(points[i], world, place, &outline[i]);
    return ok;
}

static bool to_rect(const yard_positions *positions, const yard_snapshot *world, yard_json place,
                    bool needs_rect, yard_shape *shape)
{
    yard_grid grid = yard_snapshot_grid(world);
    yard_point min = positions->points[0];
    yard_point size = positions->points[1];
    yard_point max = {min.x + size.x, min.y + size.y};
    if (yard_grid_is_hex(grid) && !needs_rect && size.x > 0 && size.y > 0) {
        const yard_point corners[] = {min, {max.x, min.y}, max, {min.x, max.y}};
        shape->kind = YARD_SHAPE_POLYGON;
        return to_outline(corners, 4, world, place, shape);
    }
    if (!to_plane(min, world, place, &min) || !to_plane(max, world, place, &max))
        return false;
    shape->rect = yard_cover_block(grid, min, max);
    return true;
}

static bool to_shape(const yard_positions *positions, const yard_snapshot *world,
                     const yard_json *change, bool needs_rect, yard_shape *shape)
{
    yard_json place = yard_json_at(change, positions->field);
    shape->radius = positions->length / yard_snapshot_frame(world).cell_size;
    bool ok = shape->kind == YARD_SHAPE_RECT ? to_rect(positions, world, place, needs_rect, shape)
              : shape->kind == YARD_SHAPE_CELLS
                  ? to_cells(positions, world, place, shape)
                  : to_outline(positions->points, positions->count, world, place, shape);
    return ok && (yard_shape_valid(shape) || refuse_far(place));
}

static bool to_traits(const yard_positions *positions, const yard_snapshot *world,
                      const yard_json *change, yard_traits *traits)
{
    const double rounding = 0.25 / MILLION;
    bool is_link = traits->kind == YARD_LINK;
    double cell_size = yard_snapshot_frame(world).cell_size;
    double cells = positions->length / cell_size;
    if (cells < min_length(traits) - rounding || cells > max_length(traits) + rounding)
        return yard_json_refuse(yard_json_at(change, is_link ? "cost" : "radius"), YARD_BAD_REQUEST,
                                "in this world it must be from %.15g to %.15g",
                                min_length(traits) * cell_size, max_length(traits) * cell_size);
    set_length(traits, cells);
    return !is_link ||
           (to_cell(positions->from, world, yard_json_at(change, "from"), &traits->link.from) &&
            to_cell(positions->to, world, yard_json_at(change, "to"), &traits->link.to));
}

bool yard_positions_convert(const yard_positions *positions, const yard_snapshot *world,
                            const yard_json *place, yard_change *change)
{
    const yard_feature *given = change->feature;
    if (!positions->has_length) {
        change->feature = given ? yard_feature_retain(given) : NULL;
        return !positions->field ||
               to_shape(positions, world, place, change->takes_data || change->takes_heights,
                        &change->shape);
    }
    yard_traits traits = given->traits;
    bool ok = to_traits(positions, world, place, &traits);
    change->feature = ok ? yard_feature_copy(given, traits) : NULL;
    return ok && (change->feature || yard_refuse_for_memory(place->fault));
}
