#include "maps/world/cover.h"

#include <math.h>

#include "maps/world/winding.h"

/* Lattice steps. Along a row, cells' centres are 2 HALF apart. A square's corners are at
 * (±HALF, ±HALF) from its centre. A hex has two more at (0, ±2 HALF), and its rows are 3 HALF
 * apart, so there a step down is 1/√3 as long as a step across. */
enum { HALF = 1 << 19, FINE = 1, COARSE = 256 };

enum { WORK_PER_ROW = 256 };

__extension__ typedef __int128 wide; /* products of two coordinates take up to 105 bits */

/* Counted from the centre of cell [0, 0]. */
typedef struct {
    int64_t x, y;
} vertex;

/* A grid of shifted columns is transposed, so that all below is in terms of rows. */
typedef struct {
    yard_grid grid;
    int64_t pitch; /* between rows */
    int64_t tip;   /* from a cell's centre to its top */
    yard_run rows, columns;
} lattice;

typedef struct {
    lattice cells;
    const yard_shape *shape;
    yard_brush brush;
    void *context;
} canvas;

typedef struct {
    vertex from, to;
    bool takes_borders; /* it is of a line, not of a polygon */
} segment;

static const yard_rect everywhere = {-(1 << 29), -(1 << 29), 1 << 30, 1 << 30};

static yard_rect transposed_for(yard_grid grid, yard_rect rect)
{
    return yard_grid_shifts_columns(grid) ? (yard_rect){rect.y, rect.x, rect.height, rect.width}
                                          : rect;
}

static lattice lattice_of(yard_grid grid, yard_rect clip)
{
    int64_t tip = yard_grid_is_hex(grid) ? 2 * HALF : HALF;
    clip = transposed_for(grid, clip);
    return (lattice){
        grid, tip + HALF, tip, {clip.y, clip.y + clip.height}, {clip.x, clip.x + clip.width}};
}

static int64_t snapped(double cells, int64_t grain)
{
    return llround(cells * (2.0 * HALF / (double)grain)) * grain;
}

static vertex vertex_of(yard_grid grid, yard_point point, int64_t grain)
{
    const double root_3 = 0x1.bb67ae8584caap0;
    if (yard_grid_shifts_columns(grid))
        point = (yard_point){point.y, point.x};
    if (yard_grid_is_hex(grid))
        return (vertex){snapped(point.x, grain), snapped(point.y * root_3, grain)};
    return (vertex){snapped(point.x, grain) - HALF, snapped(point.y, grain) - HALF};
}

/* Of the row's column 0. */
static vertex first_centre(const lattice *cells, int32_t row)
{
    int64_t shift = yard_grid_is_hex(cells->grid) && (row & 1) ? HALF : 0;
    return (vertex){yard_grid_shifts_even(cells->grid) ? -shift : shift, row * cells->pitch};
}

static int64_t min64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t max64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* The least n in the run for which n × step > bound, or else its end. `step` is positive. */
static int32_t first_past(yard_run run, wide step, wide bound)
{
    if (run.first * step > bound)
        return run.first;
    if (run.end * step <= bound)
        return run.end;
    return run.first + 1 + (int32_t)((bound - run.first * step) / step);
}

/* The n in the run for which low < n × step < high. */
static yard_run between(yard_run run, wide step, wide low, wide high)
{
    run.first = first_past(run, step, low);
    run.end = first_past(run, step, high - 1);
    return run;
}

static yard_run rows_entered(const lattice *cells, segment side)
{
    return between(cells->rows, cells->pitch, min64(side.from.y, side.to.y) - cells->tip,
                   max64(side.from.y, side.to.y) + cells->tip + side.takes_borders);
}

static wide dot(vertex a, vertex b)
{
    return (wide)a.x * b.x + (wide)a.y * b.y;
}

/* By the separating axis theorem, a segment enters a cell if their projections overlap on the
 * normal of each side of either. rows_entered has dealt with the vertical one. */
static yard_run columns_entered(const lattice *cells, segment side, int32_t row)
{
    vertex along = {side.to.x - side.from.x, side.to.y - side.from.y};
    const vertex axes[] = {
        {1, 0}, {1, 1}, {1, -1}, {llabs(along.y), along.y < 0 ? along.x : -along.x}};
    vertex centre = first_centre(cells, row);
    yard_run run = cells->columns;
    for (size_t i = 0; i < (along.y ? 4U : 3U); i++) {
        vertex axis = axes[i];
        wide to_corner = (wide)HALF * (axis.x + llabs(axis.y));
        wide to_tip = (wide)cells->tip * llabs(axis.y);
        wide reach = to_corner > to_tip ? to_corner : to_tip;
        wide from = dot(axis, side.from) - dot(axis, centre);
        wide to = dot(axis, side.to) - dot(axis, centre);
        run = between(run, (wide)axis.x * 2 * HALF, (from < to ? from : to) - reach,
                      (from < to ? to : from) + reach + side.takes_borders);
    }
    return run;
}

static yard_rect rect_of(yard_grid grid, yard_run columns, yard_run rows)
{
    return transposed_for(grid, (yard_rect){columns.first, rows.first, columns.end - columns.first,
                                            rows.end - rows.first});
}

bool yard_cover_reaches(yard_point point)
{
    return fabs(point.x) <= YARD_MAX_COORDINATE && fabs(point.y) <= YARD_MAX_COORDINATE;
}

yard_absolute_cell yard_cover_cell(yard_grid grid, yard_point point)
{
    const lattice cells = lattice_of(grid, everywhere);
    vertex at = vertex_of(grid, point, FINE);
    segment spot = {at, at, true};
    /* Rows of hexes overlap, so the point may be level with two. */
    int32_t row = rows_entered(&cells, spot).first;
    yard_run columns = columns_entered(&cells, spot, row);
    if (columns.first == columns.end)
        columns = columns_entered(&cells, spot, ++row);
    yard_rect cell = rect_of(grid, columns, (yard_run){row, row + 1});
    return (yard_absolute_cell){cell.x, cell.y, 0};
}

/* The columns of a row that a box overlaps: those that its line nearest to their centres does. */
static yard_run columns_of_box(const lattice *cells, segment diagonal, int32_t row)
{
    int64_t y = max64(diagonal.from.y, min64(diagonal.to.y, row * cells->pitch));
    return columns_entered(cells, (segment){{diagonal.from.x, y}, {diagonal.to.x, y}, false}, row);
}

/* Empty if the box overlaps no cell of the clip. */
static yard_rect block_of(const lattice *cells, segment diagonal)
{
    yard_run rows = rows_entered(cells, diagonal);
    yard_rect block = {0};
    /* A row that is further than these from both ends is like one of them. */
    const int32_t samples[] = {rows.first,     rows.first + 1, rows.first + 2,
                               rows.first + 3, rows.end - 2,   rows.end - 1};
    for (size_t i = 0; i < sizeof samples / sizeof *samples; i++) {
        int32_t row = samples[i];
        yard_rect run =
            rect_of(cells->grid, columns_of_box(cells, diagonal, row), (yard_run){row, row + 1});
        if (row >= rows.first && row < rows.end && !yard_rect_empty(run))
            block = yard_rect_around(block, run);
    }
    return block;
}

yard_rect yard_cover_block(yard_grid grid, yard_point min, yard_point max)
{
    if (max.x <= min.x || max.y <= min.y)
        return (yard_rect){0};
    const lattice cells = lattice_of(grid, everywhere);
    return block_of(&cells,
                    (segment){vertex_of(grid, min, COARSE), vertex_of(grid, max, COARSE), false});
}

static size_t side_count(const yard_shape *shape)
{
    return shape->point_count - (shape->kind == YARD_SHAPE_LINE && shape->point_count > 1);
}

static segment side_at(const canvas *target, size_t index)
{
    const yard_shape *shape = target->shape;
    bool is_line = shape->kind == YARD_SHAPE_LINE;
    int64_t grain = is_line ? FINE : COARSE;
    size_t next = index + 1 < shape->point_count ? index + 1 : 0;
    return (segment){vertex_of(target->cells.grid, shape->outline[index], grain),
                     vertex_of(target->cells.grid, shape->outline[next], grain), is_line};
}

/* The diagonal of the box around a polygon or circle. */
static segment extent_of(const canvas *target)
{
    const yard_shape *shape = target->shape;
    yard_point min = shape->outline[0];
    yard_point max = min;
    for (size_t i = 1; i < shape->point_count; i++) {
        min = (yard_point){fmin(min.x, shape->outline[i].x), fmin(min.y, shape->outline[i].y)};
        max = (yard_point){fmax(max.x, shape->outline[i].x), fmax(max.y, shape->outline[i].y)};
    }
    /* A circle's centre and radius are rounded apart, so its box needs some to spare. */
    double margin = shape->kind == YARD_SHAPE_CIRCLE ? shape->radius + 0x1p-10 : 0;
    yard_grid grid = target->cells.grid;
    return (segment){vertex_of(grid, (yard_point){min.x - margin, min.y - margin}, COARSE),
                     vertex_of(grid, (yard_point){max.x + margin, max.y + margin}, COARSE), false};
}

static uint64_t length_of(yard_run run)
{
    return (uint64_t)(run.end - run.first);
}

uint64_t yard_cover_work(const yard_shape *shape, yard_grid grid, yard_rect clip)
{
    const canvas target = {lattice_of(grid, clip), .shape = shape};
    const lattice *cells = &target.cells;
    uint64_t work = 0;
    if (shape->kind != YARD_SHAPE_LINE)
        work = yard_rect_area(block_of(cells, extent_of(&target)));
    if (shape->kind == YARD_SHAPE_CIRCLE)
        return work + length_of(rows_entered(cells, extent_of(&target))) * WORK_PER_ROW;
    for (size_t i = 0; i < side_count(shape); i++) {
        segment side = side_at(&target, i);
        int64_t width = llabs(side.to.x - side.from.x) / HALF / 2;
        work += length_of(rows_entered(cells, side)) * WORK_PER_ROW +
                (uint64_t)min64(width, (int64_t)length_of(cells->columns));
    }
    return work;
}

static bool draw_run(const void *context, int32_t row, int32_t first, int32_t end)
{
    const canvas *target = context;
    return first >= end ||
           target->brush(target->context, rect_of(target->cells.grid, (yard_run){first, end},
                                                  (yard_run){row, row + 1}));
}

static bool draw_side(const canvas *target, segment side)
{
    yard_run rows = rows_entered(&target->cells, side);
    for (int32_t row = rows.first; row < rows.end; row++) {
        yard_run columns = columns_entered(&target->cells, side, row);
        if (!draw_run(target, row, columns.first, columns.end))
            return false;
    }
    return true;
}

/* A corner that is on the middle of a row counts for the side below it. */
static yard_run rows_crossed(const void *context, size_t index)
{
    const canvas *target = context;
    segment side = side_at(target, index);
    return between(target->cells.rows, target->cells.pitch, min64(side.from.y, side.to.y) - 1,
                   max64(side.from.y, side.to.y));
}

/* Its column is the first whose centre is to the right of the side. */
static yard_crossing crossing_of(const void *context, size_t index, int32_t row)
{
    const canvas *target = context;
    segment side = side_at(target, index);
    int32_t winding = side.from.y < side.to.y ? 1 : -1;
    vertex normal = {winding * (side.to.y - side.from.y), winding * (side.from.x - side.to.x)};
    wide bound = dot(normal, side.from) - dot(normal, first_centre(&target->cells, row));
    int32_t column = first_past(target->cells.columns, (wide)normal.x * 2 * HALF, bound);
    return (yard_crossing){{column, row}, winding};
}

/* Whether a cell has a point that is less than `radius` from one at (x, y) from its centre. */
static bool is_within(const lattice *cells, int64_t x, int64_t y, int64_t radius)
{
    x = llabs(x);
    y = llabs(y);
    bool is_hex = yard_grid_is_hex(cells->grid);
    wide across = max64(0, x - HALF);
    wide down = max64(0, y - HALF);
    wide limit = (wide)radius * radius;
    if (!is_hex)
        return across * across + down * down < limit;
    int64_t along_slope = (y - HALF) - 3 * (x - HALF); /* 4 HALF at the tip */
    if (along_slope >= 4 * (int64_t)HALF) {
        across = x;
        down = y - cells->tip;
    } else if (along_slope > 0) {
        wide beyond = max64(0, x + y - cells->tip);
        return beyond * beyond < 4 * limit;
    }
    return 3 * across * across + down * down < 3 * limit;
}

/* How many cells in a row the circle overlaps, counting up to `max` of them one way from the one
 * whose centre is at `start` from its own. They get further from it that way. */
static int32_t count_within(const lattice *cells, vertex start, int64_t radius, int32_t max)
{
    int32_t min = 0;
    while (min < max) {
        int32_t middle = min + (max - min) / 2;
        if (is_within(cells, llabs(start.x) + (int64_t)middle * 2 * HALF, start.y, radius))
            min = middle + 1;
        else
            max = middle;
    }
    return min;
}

static bool draw_circle(const canvas *target)
{
    const lattice *cells = &target->cells;
    vertex centre = vertex_of(cells->grid, target->shape->outline[0], COARSE);
    int64_t radius = max64(1, snapped(target->shape->radius, COARSE));
    yard_run rows = rows_entered(cells, extent_of(target));
    for (int32_t row = rows.first; row < rows.end; row++) {
        vertex zero = first_centre(cells, row);
        int32_t split = first_past(cells->columns, (wide)2 * HALF, centre.x - zero.x);
        vertex right = {zero.x + (int64_t)split * 2 * HALF - centre.x, zero.y - centre.y};
        vertex left = {right.x - 2 * (int64_t)HALF, right.y};
        if (!draw_run(target, row,
                      split - count_within(cells, left, radius, split - cells->columns.first),
                      split + count_within(cells, right, radius, cells->columns.end - split)))
            return false;
    }
    return true;
}

/* A polygon overlaps a cell if one of its sides enters it, or if it holds the cell's centre. */
bool yard_cover_draw(const yard_shape *shape, yard_grid grid, yard_rect clip, yard_brush brush,
                     void *context)
{
    const canvas target = {lattice_of(grid, clip), shape, brush, context};
    if (shape->kind == YARD_SHAPE_CIRCLE)
        return draw_circle(&target);
    for (size_t i = 0; i < side_count(shape); i++)
        if (!draw_side(&target, side_at(&target, i)))
            return false;
    return shape->kind == YARD_SHAPE_LINE ||
           yard_winding_fill(&(yard_winding){&target, side_count(shape),
                                             rows_entered(&target.cells, extent_of(&target)),
                                             rows_crossed, crossing_of, draw_run});
}
