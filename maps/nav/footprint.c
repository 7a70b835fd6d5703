#include "maps/nav/footprint.h"

#include <string.h>

#include "maps/base/plane.h"

enum { WINDOW_CELLS = YARD_WIDEST_WINDOW * YARD_WIDEST_WINDOW };

/* An overlap of less than this is only touching. A sweep allows more. */
static const double tolerance = 1e-9;

/* The unit's centre moves from one place to another, which may be the same. */
typedef struct {
    const yard_footprint *footprint;
    yard_cell from, to;
    int bend; /* as yard_step_bend takes it */
} motion;

/* A bit for each direction in which a disc that follows the track overlaps the cell's edge. */
static unsigned edges_under(const yard_footprint *footprint, yard_segment track, yard_cell cell)
{
    yard_grid grid = footprint->grid;
    double radius = footprint->shape.radius - tolerance;
    yard_point centre = yard_plane_centre(grid, cell);
    double depth = radius - sqrt(yard_segment_gap(track, centre));
    unsigned edges = 0;
    for (unsigned i = 0; depth > -M_SQRT1_2 && i < yard_plane_side_count(grid); i++) {
        yard_plane_side side = yard_plane_side_of(grid, cell, i);
        const yard_segment edge = yard_plane_edge(grid, centre, side);
        if (depth > M_SQRT1_2 || yard_segments_gap(edge, track) < radius * radius)
            edges |= 1U << side.direction;
    }
    return edges;
}

static unsigned edges_under_disc(motion move, yard_cell cell)
{
    const yard_footprint *footprint = move.footprint;
    const yard_point inset = {footprint->shape.inset, footprint->shape.inset};
    const yard_segment step = {
        yard_point_plus(yard_plane_centre(footprint->grid, move.from), inset, 1),
        yard_point_plus(yard_plane_centre(footprint->grid, move.to), inset, 1)};
    if (move.bend == 0)
        return edges_under(footprint, step, cell);
    yard_point bend = yard_step_bend(step, move.bend);
    return edges_under(footprint, (yard_segment){step.from, bend}, cell) |
           edges_under(footprint, (yard_segment){bend, step.to}, cell);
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

/* Lists the cells of a box about `place` that a motion overlaps, less what the unit overlaps at a
 * step's ends. Returns their number. */
static int list_cells(yard_stencil_cell *cells, motion move, yard_cell place, yard_rect box)
{
    const bool is_step = !yard_cell_equal(move.from, move.to);
    int count = 0;
    for (int32_t y = box.y; y < box.y + box.height; y++) {
        for (int32_t x = box.x; x < box.x + box.width; x++) {
            yard_cell cell = {place.x + x, place.y + y};
            yard_stencil_cell found = overlap_of(move, cell);
            for (int end = 0; is_step && end < 2 && (found.edges || found.is_covered); end++) {
                yard_cell at = end ? move.to : move.from;
                yard_stencil_cell standing = overlap_of((motion){move.footprint, at, at, 0}, cell);
                found.edges &= (uint8_t)~standing.edges;
                found.is_covered &= !standing.is_covered;
            }
            if (found.edges || found.is_covered)
                cells[count++] =
                    (yard_stencil_cell){(int8_t)x, (int8_t)y, found.edges, found.is_covered};
        }
    }
    return count;
}

static void make_standing(yard_footprint *footprint, yard_cell place, int shifted)
{
    yard_stencil *stencil = &footprint->standing[shifted];
    stencil->count =
        list_cells(stencil->cells, (motion){footprint, place, place, 0}, place, footprint->box);
}

static void make_for_squares(yard_footprint *footprint)
{
    const yard_cell place = {0, 0};
    int32_t size = footprint->shape.size;
    footprint->box = (yard_rect){0, 0, size, size};
    make_standing(footprint, place, 0);
    for (int32_t x = 0; footprint->passes_pinches && x < 2; x++) {
        yard_step_stencil *step = footprint->stepping[0][x ? YARD_SOUTH_WEST : YARD_SOUTH_EAST];
        step->count = list_cells(step->cells, (motion){footprint, {x, 0}, {1 - x, 1}, 0}, place,
                                 (yard_rect){0, 0, size + 1, size + 1});
    }
}

static void make_for_hexes(yard_footprint *footprint)
{
    bool is_disc = footprint->shape.radius > 0;
    footprint->box = yard_rect_grown((yard_rect){0, 0, 1, 1}, footprint->shape.size - !is_disc);
    for (yard_cell place = {0, 0}; place.x < 2; place.x++, place.y++) {
        int shifted = yard_hex_is_shifted(footprint->grid, place);
        make_standing(footprint, place, shifted);
        for (unsigned axis = 0; is_disc && axis < 4; axis++) {
            motion move = {footprint, place, yard_cell_moved(place, axis, 1), 0};
            bool is_step = yard_grid_adjoins(footprint->grid, place, move.to);
            for (; move.bend < YARD_HEX_BENDS; move.bend++) {
                yard_step_stencil *step = &footprint->stepping[shifted][axis][move.bend];
                step->count = is_step ? list_cells(step->cells, move, place, footprint->box) : 0;
            }
        }
    }
}

void yard_footprint_make(yard_footprint *footprint, const yard_nav_rules *rules, yard_grid grid)
{
    footprint->shape = yard_unit_shape_for(rules, grid);
    footprint->grid = grid;
    footprint->passes_pinches = footprint->shape.radius > 0 && !yard_grid_is_hex(grid) &&
                                rules->profile->traits.profile.diagonal != YARD_DIAGONAL_NEVER;
    if (yard_grid_is_hex(grid))
        make_for_hexes(footprint);
    else
        make_for_squares(footprint);
}

void yard_footprint_widths(const yard_footprint *footprint, uint8_t widths[YARD_MAX_UNIT_LINES])
{
    const yard_stencil *stencil = &footprint->standing[0];
    int32_t rings = yard_grid_is_hex(footprint->grid) ? footprint->shape.size - 1 : 0;
    memset(widths, 0, YARD_MAX_UNIT_LINES);
    for (const yard_stencil_cell *cell = stencil->cells; cell < stencil->cells + stencil->count;
         cell++)
        widths[rings + (yard_grid_shifts_columns(footprint->grid) ? cell->x : cell->y)]++;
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

/* `walls` has the flags that make a cell as bad as blocked. */
static bool is_clear(const window *cells, const yard_step_stencil *stencil, int index,
                     uint8_t walls)
{
    for (int number = 0; number < stencil->count; number++) {
        yard_stencil_cell cell = stencil->cells[number];
        int at = index + offset_of(cells, cell);
        if ((cell.is_covered && (cells->cost[at] == YARD_WALL || cells->flags[at] & walls)) ||
            cells->flags[at] & cell.edges)
            return false;
    }
    return true;
}

static bool fits(const raster *unit, int index)
{
    return (unit->cost[index] != YARD_WALL) & !(unit->flags[index] & YARD_STRADDLES);
}

/* A step may overlap a wall that can be breached only if it is a step of a breach. */
static uint8_t walls_between(const raster *unit, int from, int to)
{
    return ~(unit->flags[from] | unit->flags[to]) & YARD_BREACHED;
}

static void open_pinches(const window *cells, const yard_footprint *footprint, yard_rect places,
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
                is_clear(cells,
                         footprint->stepping[0][is_free[i] ? YARD_SOUTH_EAST : YARD_SOUTH_WEST], i,
                         YARD_BREACHED))
                unit->flags[i] |= YARD_OPEN_PINCH;
        }
    }
}

static bool can_step(const window *cells, const yard_step_stencil bends[YARD_HEX_BENDS], int index,
                     uint8_t walls)
{
    for (int bend = 0; bend < YARD_HEX_BENDS; bend++)
        if (is_clear(cells, &bends[bend], index, walls))
            return true;
    return false;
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
        }
    }
    for (yard_cell at = {0, places.y};
         footprint->shape.radius > 0 && at.y < places.y + places.height; at.y++) {
        for (at.x = places.x; at.x < places.x + places.width; at.x++) {
            int index = (int)yard_rect_index(cells->area, at);
            int shifted = yard_hex_is_shifted(footprint->grid, at);
            for (unsigned axis = 0; axis < 4 && fits(unit, index); axis++) {
                yard_cell next = yard_cell_moved(at, axis, 1);
                uint8_t walls =
                    yard_rect_holds(places, next)
                        ? walls_between(unit, index, (int)yard_rect_index(cells->area, next))
                        : 0;
                if (!can_step(cells, footprint->stepping[shifted][axis], index, walls))
                    unit->flags[index] |= (uint8_t)(1U << axis);
            }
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
        open_pinches(&cells, footprint, places, &unit);
    size_t count = (size_t)(cells.end - cells.first);
    memcpy(cost + cells.first, unit.cost + cells.first, count * sizeof *cost);
    memcpy(flags + cells.first, unit.flags + cells.first, count);
}
