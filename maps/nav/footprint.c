#include "maps/nav/footprint.h"

#include <string.h>

#include "maps/base/point.h"

enum { WINDOW_CELLS = YARD_WIDEST_WINDOW * YARD_WIDEST_WINDOW };

/* An overlap of less than this is only touching. It is less than clearance.c allows. */
static const double tolerance = 1e-9;

/* The unit's centre moves from one place to another, which may be the same. */
typedef struct {
    const yard_footprint *footprint;
    yard_cell from, to;
} motion;

/* Hexes with shifted columns come out mirrored, which changes no distance. */
static yard_point centre_of(yard_grid grid, yard_cell cell)
{
    yard_cell axial = yard_to_axial(grid, cell);
    return yard_grid_is_hex(grid) ? (yard_point){axial.x + axial.y / 2.0, axial.y * sqrt(3) / 2}
                                  : (yard_point){axial.x, axial.y};
}

static double distance_to_segment(yard_point point, const yard_point ends[2])
{
    yard_point along = yard_point_minus(ends[1], ends[0]);
    double ahead = yard_dot(yard_point_minus(point, ends[0]), along);
    double square = yard_dot(along, along);
    double share = ahead <= 0 ? 0 : ahead >= square ? 1 : ahead / square;
    return yard_distance(point, yard_point_plus(ends[0], along, share));
}

static bool lies_across(const yard_point line[2], const yard_point ends[2])
{
    yard_point along = yard_point_minus(line[1], line[0]);
    return yard_cross(along, yard_point_minus(ends[0], line[0])) *
               yard_cross(along, yard_point_minus(ends[1], line[0])) <
           0;
}

static bool are_nearer_than(const yard_point a[2], const yard_point b[2], double distance)
{
    for (int end = 0; end < 2; end++)
        if (distance_to_segment(a[end], b) < distance || distance_to_segment(b[end], a) < distance)
            return true;
    return lies_across(a, b) && lies_across(b, a);
}

/* A bit for each direction in which the disc overlaps the cell's edge. */
static unsigned edges_under_disc(motion move, yard_cell cell)
{
    yard_grid grid = move.footprint->grid;
    yard_unit_shape shape = move.footprint->shape;
    const yard_point inset = {shape.inset, shape.inset};
    const yard_point track[2] = {yard_point_plus(centre_of(grid, move.from), inset, 1),
                                 yard_point_plus(centre_of(grid, move.to), inset, 1)};
    yard_point centre = centre_of(grid, cell);
    double depth = shape.radius - distance_to_segment(centre, track);
    double half_edge = yard_grid_is_hex(grid) ? sqrt(3) / 6 : 0.5;
    unsigned edges = 0;
    for (unsigned direction = 0; depth > -M_SQRT1_2 && direction < YARD_DIRECTIONS; direction++) {
        yard_cell next = yard_cell_moved(cell, direction, 1);
        if (!yard_grid_adjoins(grid, cell, next))
            continue;
        yard_point across = yard_point_minus(centre_of(grid, next), centre);
        yard_point middle = yard_point_plus(centre, across, 0.5);
        const yard_point edge[2] = {yard_point_plus(middle, yard_point_turned(across), half_edge),
                                    yard_point_plus(middle, yard_point_turned(across), -half_edge)};
        if (depth > M_SQRT1_2 || are_nearer_than(edge, track, shape.radius - tolerance))
            edges |= 1U << direction;
    }
    return edges;
}

static bool fills(const yard_footprint *footprint, yard_cell place, yard_cell cell)
{
    int32_t size = footprint->shape.size;
    return yard_grid_is_hex(footprint->grid)
               ? yard_gap(footprint->grid, place, cell) < (int64_t)size * size
               : yard_rect_holds((yard_rect){place.x, place.y, size, size}, cell);
}

static yard_stencil_cell overlap_of(motion move, yard_cell cell)
{
    const yard_footprint *footprint = move.footprint;
    if (footprint->shape.radius > 0) {
        unsigned edges = edges_under_disc(move, cell);
        bool holds_it = footprint->shape.size == 1 && yard_cell_equal(cell, move.from);
        return (yard_stencil_cell){.edges = edges & YARD_FENCED, .is_covered = edges || holds_it};
    }
    yard_stencil_cell found = {.is_covered = fills(footprint, move.from, cell)};
    for (unsigned axis = 0; found.is_covered && axis < 4; axis++) {
        yard_cell next = yard_cell_moved(cell, axis, 1);
        if (yard_grid_adjoins(footprint->grid, cell, next) && fills(footprint, move.from, next))
            found.edges |= (uint8_t)(1U << axis);
    }
    return found;
}

static void make_stencil(yard_stencil *stencil, motion move, yard_cell place, yard_rect box)
{
    stencil->count = 0;
    for (int32_t y = box.y; y < box.y + box.height; y++) {
        for (int32_t x = box.x; x < box.x + box.width; x++) {
            yard_cell cell = {place.x + x, place.y + y};
            yard_stencil_cell found = overlap_of(move, cell);
            for (int end = 0; end < 2 && !yard_cell_equal(move.from, move.to) &&
                              (found.edges || found.is_covered);
                 end++) {
                yard_cell at = end ? move.to : move.from;
                yard_stencil_cell standing = overlap_of((motion){move.footprint, at, at}, cell);
                found.edges &= (uint8_t)~standing.edges;
                found.is_covered &= !standing.is_covered;
            }
            if (found.edges || found.is_covered)
                stencil->cells[stencil->count++] =
                    (yard_stencil_cell){(int8_t)x, (int8_t)y, found.edges, found.is_covered};
        }
    }
}

static void make_for_squares(yard_footprint *footprint)
{
    const yard_cell place = {0, 0};
    int32_t size = footprint->shape.size;
    footprint->box = (yard_rect){0, 0, size, size};
    make_stencil(&footprint->standing[0], (motion){footprint, place, place}, place, footprint->box);
    if (!footprint->passes_pinches)
        return;
    const yard_rect both_ends = {0, 0, size + 1, size + 1};
    make_stencil(&footprint->stepping[0][YARD_SOUTH_EAST], (motion){footprint, place, {1, 1}},
                 place, both_ends);
    make_stencil(&footprint->stepping[0][YARD_SOUTH_WEST], (motion){footprint, {1, 0}, {0, 1}},
                 place, both_ends);
}

static void make_for_hexes(yard_footprint *footprint)
{
    bool is_disc = footprint->shape.radius > 0;
    footprint->box = yard_rect_grown((yard_rect){0, 0, 1, 1}, footprint->shape.size - !is_disc);
    for (yard_cell place = {0, 0}; place.x < 2; place.x++, place.y++) {
        int shifted = yard_hex_is_shifted(footprint->grid, place);
        make_stencil(&footprint->standing[shifted], (motion){footprint, place, place}, place,
                     footprint->box);
        for (unsigned axis = 0; axis < 4; axis++) {
            yard_cell next = yard_cell_moved(place, axis, 1);
            footprint->stepping[shifted][axis].count = 0;
            if (is_disc && yard_grid_adjoins(footprint->grid, place, next))
                make_stencil(&footprint->stepping[shifted][axis], (motion){footprint, place, next},
                             place, footprint->box);
        }
    }
}

void yard_footprint_make(yard_footprint *footprint, const yard_nav_rules *rules, yard_grid grid)
{
    footprint->shape = yard_unit_shape_for(rules, grid);
    footprint->grid = grid;
    footprint->passes_pinches = footprint->shape.radius > 0 && !yard_grid_is_hex(grid) &&
                                rules->profile->traits.profile.diagonal != YARD_DIAGONAL_NEVER;
    if (yard_unit_is_one_cell(footprint->shape, grid))
        footprint->box = (yard_rect){0, 0, 1, 1};
    else if (yard_grid_is_hex(grid))
        make_for_hexes(footprint);
    else
        make_for_squares(footprint);
}

typedef struct {
    uint16_t cost[WINDOW_CELLS];
    uint8_t flags[WINDOW_CELLS];
} raster;

/* The cells as they are. The places lie from `first` to before `end`, with other cells between
 * their rows, which it is quicker to treat alike. */
typedef struct {
    const uint16_t *cost;
    const uint8_t *flags;
    yard_rect area;
    int first, end;
    bool has_flags;
} window;

static int offset_of(const window *cells, yard_stencil_cell cell)
{
    return cell.y * cells->area.width + cell.x;
}

static void stand(const window *cells, const yard_stencil *stencil, raster *restrict out)
{
    const int first = cells->first;
    const int end = cells->end;
    memset(out->cost + first, 0, (size_t)(end - first) * sizeof *out->cost);
    memset(out->flags + first, 0, (size_t)(end - first));
    for (int number = 0; number < stencil->count; number++) {
        const int offset = offset_of(cells, stencil->cells[number]);
        const uint8_t kept = (uint8_t)(stencil->cells[number].edges | ~YARD_FENCED);
        for (int i = first; i < end; i++) {
            uint16_t cost = cells->cost[i + offset];
            out->cost[i] = cost > out->cost[i] ? cost : out->cost[i];
        }
        if (cells->has_flags)
            for (int i = first; i < end; i++)
                out->flags[i] |= cells->flags[i + offset] & kept;
    }
    for (int i = first; i < end; i++)
        out->flags[i] = (uint8_t)((out->flags[i] & ~YARD_FENCED) |
                                  (out->flags[i] & YARD_FENCED ? YARD_STRADDLES : 0));
}

static bool is_clear(const window *cells, const yard_stencil *stencil, int index)
{
    for (int number = 0; number < stencil->count; number++) {
        yard_stencil_cell cell = stencil->cells[number];
        int at = index + offset_of(cells, cell);
        if ((cell.is_covered && cells->cost[at] == YARD_WALL) || cells->flags[at] & cell.edges)
            return false;
    }
    return true;
}

static bool fits(const raster *unit, int index)
{
    return (unit->cost[index] != YARD_WALL) & !(unit->flags[index] & YARD_STRADDLES);
}

static void open_pinches(const window *cells, const yard_stencil *steps, yard_rect places,
                         raster *unit)
{
    const int down = cells->area.width;
    bool is_free[WINDOW_CELLS];
    for (int i = cells->first; i < cells->end; i++)
        is_free[i] = fits(unit, i);
    for (int y = 0; y + 1 < places.height; y++) {
        const int row = cells->first + y * down;
        for (int i = row; i + 1 < row + places.width; i++) {
            bool is_pinch = (is_free[i] ^ is_free[i + 1]) & (is_free[i] ^ is_free[i + down]) &
                            (is_free[i + 1] ^ is_free[i + down + 1]);
            if (is_pinch &&
                is_clear(cells, &steps[is_free[i] ? YARD_SOUTH_EAST : YARD_SOUTH_WEST], i))
                unit->flags[i] |= YARD_OPEN_PINCH;
        }
    }
}

/* A step that a disc has no room for is barred as by a fence. */
static void place_on_hexes(const window *cells, const yard_footprint *footprint, yard_rect places,
                           raster *unit)
{
    raster on_shifted;
    stand(cells, &footprint->standing[1], &on_shifted);
    for (yard_cell at = {0, places.y}; at.y < places.y + places.height; at.y++) {
        for (at.x = places.x; at.x < places.x + places.width; at.x++) {
            int index = (int)yard_rect_index(cells->area, at);
            int shifted = yard_hex_is_shifted(footprint->grid, at);
            if (shifted) {
                unit->cost[index] = on_shifted.cost[index];
                unit->flags[index] = on_shifted.flags[index];
            }
            for (unsigned axis = 0; axis < 4 && fits(unit, index); axis++)
                if (!is_clear(cells, &footprint->stepping[shifted][axis], index))
                    unit->flags[index] |= (uint8_t)(1U << axis);
        }
    }
}

void yard_footprint_apply(const yard_footprint *footprint, yard_rect places, uint16_t *cost,
                          uint8_t *flags)
{
    if (yard_unit_is_one_cell(footprint->shape, footprint->grid))
        return;
    window cells = {cost, flags, .area = yard_footprint_cover(footprint, places)};
    cells.first = (int)yard_rect_index(cells.area, (yard_cell){places.x, places.y});
    cells.end = cells.first + (places.height - 1) * cells.area.width + places.width;
    uint8_t any_flags = 0;
    for (size_t i = 0; i < yard_rect_area(cells.area); i++)
        any_flags |= flags[i];
    cells.has_flags = any_flags != 0;
    raster unit;
    stand(&cells, &footprint->standing[0], &unit);
    if (yard_grid_is_hex(footprint->grid))
        place_on_hexes(&cells, footprint, places, &unit);
    else if (footprint->passes_pinches)
        open_pinches(&cells, footprint->stepping[0], places, &unit);
    size_t count = (size_t)(cells.end - cells.first);
    memcpy(cost + cells.first, unit.cost + cells.first, count * sizeof *cost);
    memcpy(flags + cells.first, unit.flags + cells.first, count);
}
