/* Turns the positions of a change into cells and floors. positions.c reads them. */
#include <stdlib.h>
#include <string.h>

#include "maps/world/cover.h"
#include "maps/world/ground.h"
#include "maps/world/ground_cover.h"
#include "maps/world/shape.h"
#include "workers/protocol/positions.h"

typedef struct {
    const yard_positions *given;
    const yard_snapshot *world;
    yard_edit_conversion *edit;
    yard_change *change;
} conversion;

static bool refuse_far(yard_json place)
{
    return yard_json_refuse(place, YARD_BAD_REQUEST, "it is too large, or too far from the world");
}

static bool refuse_stale(yard_json place)
{
    return yard_json_refuse(place, YARD_BAD_REQUEST,
                            "its floor depends on heights that an earlier change sets; send it "
                            "in a later edit, or in cells");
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
    if (has_choice && work->edit->has_stale_heights)
        return refuse_stale(place);
    yard_absolute_cell ground;
    found->gives_floor = !work->edit->has_stale_heights &&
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

/* Whether the shape's floors are those of the ground at its heights. A paint that sets heights
 * makes ground of its own, on one floor. */
static bool follows_ground(const conversion *work)
{
    return yard_snapshot_up(work->world) && yard_snapshot_floors(work->world) > 1 &&
           !work->given->has_floor && !work->change->sets_height;
}

/* Sets the change's floor, and `cells` unless it is NULL. Positions that are over no ground have no
 * say: such a cell is on the floor of the last before it that has ground, or else of the first. */
static bool find_floor(const conversion *work, const yard_given_position *points, size_t count,
                       yard_json place, yard_absolute_cell *cells)
{
    bool has_floor = work->given->has_floor;
    for (size_t i = 0; i < count; i++) {
        location found;
        if (!locate(work, &points[i], place, &found))
            return false;
        for (size_t before = 0; cells && !has_floor && found.gives_floor && before < i; before++)
            cells[before].floor = found.cell.floor;
        if (!work->change->shape.has_own_floors && has_floor && found.gives_floor &&
            found.cell.floor != work->change->floor)
            return yard_json_refuse(place, YARD_BAD_REQUEST,
                                    "this shape must lie on one floor, but is on floors %d and %d; "
                                    "make a change for each, with `floor`",
                                    work->change->floor, found.cell.floor);
        has_floor |= found.gives_floor;
        work->change->floor = found.cell.floor;
        if (cells)
            cells[i] = found.cell;
    }
    return has_floor || count == 0 || check_default_floor(work, points[0].has_third, place);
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
    if (!given->has_edges) {
        work->change->shape.has_own_floors = follows_ground(work);
        return find_floor(work, given->points, given->count, place, cells);
    }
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
    for (size_t i = 0; outline && i < work->given->count; i++)
        if (!to_plane(work, position_of(work, &work->given->points[i]).point, place, &outline[i]))
            return false;
    return outline;
}

/* Of the positions that have heights. A circle stands on the ground that its centre belongs to. */
static bool find_heights(const conversion *work, yard_json place, yard_height_range *range)
{
    *range = (yard_height_range){INFINITY, -INFINITY};
    for (size_t i = 0; i < work->given->count; i++) {
        const yard_given_position *given = &work->given->points[i];
        if (!given->has_third)
            continue;
        const double height = position_of(work, given).level;
        *range = (yard_height_range){fmin(range->low, height), fmax(range->high, height)};
    }
    if (work->change->shape.kind != YARD_SHAPE_CIRCLE)
        return true;
    location centre;
    if (!locate(work, work->given->points, place, &centre))
        return false;
    if (centre.gives_floor) {
        float height;
        yard_ground_read(work->world, centre.ground, 1, &height);
        *range = (yard_height_range){height, height};
    }
    return true;
}

/* Replaces the shape by a list of cells, unless it has no heights or is over no ground. */
static bool lay_on_ground(const conversion *work, yard_json place)
{
    yard_shape *shape = &work->change->shape;
    yard_height_range range;
    if (!find_heights(work, place, &range))
        return false;
    if (range.low > range.high)
        return true;
    if (work->edit->has_stale_heights)
        return refuse_stale(place);
    if (work->change->takes_data)
        return yard_json_refuse(place, YARD_BAD_REQUEST,
                                "data is for one floor, so give `floor` in place of a height");
    yard_shape covered;
    const yard_status status = yard_ground_cover(work->world, shape, range, &work->edit->work,
                                                 &work->edit->pace, &covered);
    if (status == YARD_OK && covered.point_count > 0) {
        free((void *)shape->outline);
        *shape = covered;
        return true;
    }
    free((void *)covered.points);
    if (status == YARD_ERR_TOO_LARGE)
        return yard_json_refuse(place, YARD_TOO_LARGE,
                                "shapes with heights cover too many cells; send them in parts");
    if (status == YARD_STOPPED)
        return yard_refuse(place.fault, YARD_EXPIRED,
                           "deadline_ms: it passed before the job was done");
    return status == YARD_OK || yard_refuse_for_memory(place.fault);
}

/* For any shape but a list of cells. A rect or circle of two numbers is on the change's floor. */
static bool to_floors(const conversion *work, yard_shape_kind kind, yard_json place)
{
    const yard_positions *given = work->given;
    const bool has_one_position = kind == YARD_SHAPE_RECT || kind == YARD_SHAPE_CIRCLE;
    if (has_one_position && !given->points[0].has_third)
        return true;
    return (!follows_ground(work) || lay_on_ground(work, place)) &&
           (work->change->shape.has_own_floors ||
            find_floor(work, given->points, has_one_position ? 1 : given->count, place, NULL));
}

static bool to_shape(const conversion *work, yard_json place)
{
    yard_shape *shape = &work->change->shape;
    shape->radius = work->given->length / yard_snapshot_frame(work->world).cell_size;
    const yard_shape_kind kind = shape->kind;
    bool ok = kind == YARD_SHAPE_RECT    ? to_rect(work, place)
              : kind == YARD_SHAPE_CELLS ? to_cells(work, place)
                                         : to_outline(work, place);
    return ok && (yard_shape_valid(shape) || refuse_far(place)) &&
           (kind == YARD_SHAPE_CELLS || to_floors(work, kind, place));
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
    const yard_positions *given = work->given;
    if (!yard_length_convert(given, yard_snapshot_frame(work->world).cell_size, change, traits))
        return false;
    return traits->kind != YARD_LINK ||
           (to_link_end(work, &given->from, yard_json_at(change, "from"), &traits->link.from) &&
            to_link_end(work, &given->to, yard_json_at(change, "to"), &traits->link.to));
}

bool yard_positions_convert(const yard_positions *positions, yard_edit_conversion *edit,
                            const yard_json *place, yard_change *change)
{
    const conversion work = {positions, edit->world, edit, change};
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
