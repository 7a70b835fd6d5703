#include "workers/protocol/positions.h"

#include <stdlib.h>
#include <string.h>

#include "maps/world/cover.h"
#include "maps/world/ground.h"
#include "maps/world/shape.h"
#include "workers/protocol/shapes.h"

enum { MILLION = 1000000 };

static bool allocate(yard_json value, size_t count, yard_positions *positions)
{
    positions->count = count;
    positions->points = calloc(count + 1, sizeof *positions->points);
    return positions->points || yard_refuse_for_memory(value.fault);
}

/* Two or three of a list's numbers. */
static bool read_numbers(const yard_json *list, size_t first, size_t count, double min,
                         yard_given_position *position)
{
    position->has_third = count == 3;
    for (size_t i = 0; i < count; i++)
        if (!yard_json_real(yard_json_item(list, first + i), min, YARD_MAX_POSITION,
                            &position->numbers[i]))
            return false;
    return true;
}

bool yard_given_position_read(yard_json value, yard_given_position *position)
{
    const size_t count = json_array_size(value.value);
    bool is_list = count == 2 || count == 3;
    bool is_near = true;
    *position = (yard_given_position){.has_third = count == 3};
    for (size_t i = 0; is_list && i < count; i++) {
        const json_t *number = json_array_get(value.value, i);
        position->numbers[i] = json_number_value(number);
        is_list = json_is_number(number);
        is_near &= fabs(position->numbers[i]) <= YARD_MAX_POSITION;
    }
    if (!is_list)
        return yard_json_refuse(value, YARD_BAD_REQUEST,
                                "expected [x, y], [x, y, floor] or [x, y, z]");
    return is_near ||
           yard_json_refuse(value, YARD_BAD_REQUEST, "expected numbers from -%.0f to %.0f",
                            YARD_MAX_POSITION, YARD_MAX_POSITION);
}

static bool read_rect(yard_json value, yard_positions *positions)
{
    if (json_array_size(value.value) != 4)
        return yard_json_refuse(value, YARD_BAD_REQUEST, "expected [x, y, width, height]");
    return allocate(value, 2, positions) &&
           read_numbers(&value, 0, 2, -YARD_MAX_POSITION, &positions->points[0]) &&
           read_numbers(&value, 2, 2, 0, &positions->points[1]);
}

static bool read_circle(yard_json value, yard_positions *positions)
{
    const size_t count = json_array_size(value.value);
    if (count != 3 && count != 4)
        return yard_json_refuse(value, YARD_BAD_REQUEST,
                                "expected [x, y, radius] or [x, y, z, radius]");
    return allocate(value, 1, positions) &&
           read_numbers(&value, 0, count - 1, -YARD_MAX_POSITION, positions->points) &&
           yard_json_real(yard_json_item(&value, count - 1), 0, YARD_MAX_POSITION,
                          &positions->length);
}

static bool read_points(const yard_json *list, size_t count, yard_given_position *points)
{
    for (size_t i = 0; i < count; i++)
        if (!yard_given_position_read(yard_json_item(list, i), &points[i]))
            return false;
    return true;
}

static bool read_edges(const yard_json *list, size_t count, yard_given_position *points)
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

typedef struct {
    const yard_positions *given;
    const yard_snapshot *world;
    bool has_stale_heights;
    yard_change *change;
} conversion;

static bool refuse_far(yard_json place)
{
    return yard_json_refuse(place, YARD_BAD_REQUEST, "it is too large, or too far from the world");
}

static yard_world_position position_of(const conversion *work, const yard_given_position *given)
{
    return yard_position_of_numbers(
        given->has_third ? yard_snapshot_up(work->world) : YARD_NO_HEIGHTS, given->numbers);
}

static bool to_plane(const conversion *work, yard_point position, yard_json place,
                     yard_point *point)
{
    *point = yard_frame_to_plane(yard_snapshot_frame(work->world), position);
    return yard_cover_reaches(*point) || refuse_far(place);
}

/* Where a position is in the plane, the cell there, and the cell whose ground it belongs to. Both
 * have the floor that the position gives, or else the change's. */
typedef struct {
    yard_point point;
    yard_absolute_cell cell, ground;
    bool gives_floor;
} location;

static bool find_by_height(const conversion *work, double height, yard_json place, location *found)
{
    const bool has_choice = yard_snapshot_floors(work->world) > 1;
    if (has_choice && work->has_stale_heights)
        return yard_json_refuse(place, YARD_BAD_REQUEST,
                                "its floor depends on heights that an earlier change sets; send it "
                                "in a later edit, or in cells");
    yard_absolute_cell ground;
    found->gives_floor = !work->has_stale_heights &&
                         yard_ground_find(work->world, found->point, found->cell, height, &ground);
    if (found->gives_floor) {
        found->ground = ground;
        found->cell.floor = ground.floor;
    }
    return true;
}

static bool locate(const conversion *work, const yard_given_position *given, yard_json place,
                   location *found)
{
    const yard_world_position position = position_of(work, given);
    if (!to_plane(work, position.point, place, &found->point))
        return false;
    found->cell = yard_cover_cell(yard_snapshot_grid(work->world), found->point);
    found->cell.floor = work->change->floor;
    found->gives_floor = given->has_third && !yard_snapshot_up(work->world);
    if (found->gives_floor) {
        const int32_t last = yard_snapshot_floors(work->world) - 1;
        if (position.level < 0 || position.level > last || position.level != floor(position.level))
            return yard_json_refuse(place, YARD_BAD_REQUEST,
                                    "the world has no heights, so a third number is a floor from 0 "
                                    "to %d",
                                    last);
        found->cell.floor = (int32_t)position.level;
    }
    found->ground = found->cell;
    return !given->has_third || found->gives_floor || work->given->has_floor ||
           find_by_height(work, position.level, place, found);
}

/* For positions that gave no floor, where the default would be a guess. */
static bool check_default_floor(const conversion *work, bool has_third, yard_json place)
{
    if (work->given->has_floor || !yard_snapshot_up(work->world) ||
        yard_snapshot_floors(work->world) == 1)
        return true;
    return yard_json_refuse(place, YARD_BAD_REQUEST,
                            has_third ? "there is no ground there, by which to find its floor"
                                      : "expected [x, y, z], since the world has heights");
}

/* A shape lies on one floor. Its positions that are over no ground have no say in which. */
static bool to_points(const conversion *work, yard_json place, yard_point *outline,
                      yard_absolute_cell *cells)
{
    const yard_positions *given = work->given;
    bool has_floor = given->has_floor;
    for (size_t i = 0; i < given->count; i++) {
        location found;
        if (!locate(work, &given->points[i], place, &found))
            return false;
        if (has_floor && found.gives_floor && found.cell.floor != work->change->floor)
            return yard_json_refuse(place, YARD_BAD_REQUEST,
                                    "a shape lies on one floor, but this is on floors %d and %d; "
                                    "make a change for each, with `floor`",
                                    work->change->floor, found.cell.floor);
        has_floor |= found.gives_floor;
        work->change->floor = found.cell.floor;
        if (outline)
            outline[i] = found.point;
        else
            cells[i] = found.cell;
    }
    const bool is_plain_circle =
        work->change->shape.kind == YARD_SHAPE_CIRCLE && !given->points[0].has_third;
    return has_floor || given->count == 0 || is_plain_circle ||
           check_default_floor(work, given->points[0].has_third, place);
}

/* By heights, a fence's edge is on the floor of its first cell that has ground, so it may run along
 * a drop or across a ramp. */
static bool to_edge(const conversion *work, const yard_given_position *pair, yard_json place,
                    yard_absolute_cell *cells)
{
    location ends[2];
    if (!locate(work, &pair[0], place, &ends[0]) || !locate(work, &pair[1], place, &ends[1]))
        return false;
    const bool shares_floor =
        yard_snapshot_up(work->world) && !work->change->feature->traits.fence.is_ramp;
    for (int end = 0; end < 2; end++) {
        const location *decisive = &ends[shares_floor ? !ends[0].gives_floor : end];
        cells[end] = ends[end].cell;
        cells[end].floor = decisive->cell.floor;
        if (!decisive->gives_floor && !check_default_floor(work, pair[end].has_third, place))
            return false;
    }
    return true;
}

static bool to_cells(const conversion *work, yard_json place)
{
    const yard_positions *given = work->given;
    yard_absolute_cell *cells = calloc(given->count + 1, sizeof *cells);
    work->change->shape.points = cells;
    work->change->shape.point_count = given->count;
    if (!cells)
        return yard_refuse_for_memory(place.fault);
    if (!has_edges(given))
        return to_points(work, place, NULL, cells);
    for (size_t i = 0; i < given->count; i += 2)
        if (!to_edge(work, &given->points[i], place, &cells[i]))
            return false;
    return true;
}

/* NULL after a refusal. */
static yard_point *allocate_outline(yard_shape *shape, size_t count, yard_fault *fault)
{
    yard_point *outline = calloc(count, sizeof *outline);
    shape->outline = outline;
    shape->point_count = count;
    return outline || yard_refuse_for_memory(fault) ? outline : NULL;
}

static bool to_rect(const conversion *work, yard_json place)
{
    yard_shape *shape = &work->change->shape;
    const bool needs_rect = work->change->takes_data || work->change->takes_heights;
    const yard_grid grid = yard_snapshot_grid(work->world);
    const yard_point size = position_of(work, &work->given->points[1]).point;
    yard_point min = position_of(work, &work->given->points[0]).point;
    yard_point max = {min.x + size.x, min.y + size.y};
    if (!to_plane(work, min, place, &min) || !to_plane(work, max, place, &max))
        return false;
    if (!yard_grid_is_hex(grid) || needs_rect || size.x == 0 || size.y == 0) {
        shape->rect = yard_cover_block(grid, min, max);
        return true;
    }
    const yard_point corners[] = {min, {max.x, min.y}, max, {min.x, max.y}};
    yard_point *outline = allocate_outline(shape, YARD_COUNT_OF(corners), place.fault);
    shape->kind = YARD_SHAPE_POLYGON;
    return outline && memcpy(outline, corners, sizeof corners);
}

static bool to_outline(const conversion *work, yard_json place)
{
    yard_point *outline = allocate_outline(&work->change->shape, work->given->count, place.fault);
    return outline && to_points(work, place, outline, NULL);
}

static bool to_shape(const conversion *work, yard_json place)
{
    yard_shape *shape = &work->change->shape;
    shape->radius = work->given->length / yard_snapshot_frame(work->world).cell_size;
    bool ok = shape->kind == YARD_SHAPE_RECT    ? to_rect(work, place)
              : shape->kind == YARD_SHAPE_CELLS ? to_cells(work, place)
                                                : to_outline(work, place);
    return ok && (yard_shape_valid(shape) || refuse_far(place));
}

static bool to_link_end(const conversion *work, const yard_given_position *given, yard_json place,
                        yard_absolute_cell *cell)
{
    location found;
    if (!locate(work, given, place, &found))
        return false;
    *cell = found.ground;
    return found.gives_floor || check_default_floor(work, given->has_third, place);
}

static bool to_traits(const conversion *work, const yard_json *change, yard_traits *traits)
{
    const double rounding = 0.25 / MILLION;
    const yard_positions *given = work->given;
    bool is_link = traits->kind == YARD_LINK;
    double cell_size = yard_snapshot_frame(work->world).cell_size;
    double cells = given->length / cell_size;
    if (cells < min_length(traits) - rounding || cells > max_length(traits) + rounding)
        return yard_json_refuse(yard_json_at(change, is_link ? "cost" : "radius"), YARD_BAD_REQUEST,
                                "in this world it must be from %.15g to %.15g",
                                min_length(traits) * cell_size, max_length(traits) * cell_size);
    set_length(traits, cells);
    return !is_link ||
           (to_link_end(work, &given->from, yard_json_at(change, "from"), &traits->link.from) &&
            to_link_end(work, &given->to, yard_json_at(change, "to"), &traits->link.to));
}

bool yard_positions_convert(const yard_positions *positions, const yard_snapshot *world,
                            bool sets_heights, const yard_json *place, yard_change *change)
{
    const conversion work = {positions, world, sets_heights, change};
    const yard_feature *given = change->feature;
    if (!positions->has_length) {
        change->feature = given ? yard_feature_retain(given) : NULL;
        return !positions->field || to_shape(&work, yard_json_at(place, positions->field));
    }
    yard_traits traits = given->traits;
    bool ok = to_traits(&work, place, &traits);
    change->feature = ok ? yard_feature_copy(given, traits) : NULL;
    return ok && (change->feature || yard_refuse_for_memory(place->fault));
}
