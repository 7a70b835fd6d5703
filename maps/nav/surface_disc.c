/* A track is cut into short stretches. Each is tested on the floor that it starts on, and only if a
 * ramp may be what fails it are its cells flooded. */
#include "maps/nav/surface_disc.h"

#include <string.h>

#include "maps/nav/breach.h"
#include "maps/nav/clearance.h"
#include "maps/nav/wall_distance.h"

enum { STRETCH = 8, MAX_SIDE = 56 /* of the cells around one, with the largest disc */ };

typedef struct {
    yard_surface_walk walk; /* in the cell where `line` starts */
    yard_segment line;      /* on the floor of that cell */
    yard_segment whole;
    int32_t done, count;
} stretches;

static stretches stretches_of(yard_track track)
{
    return (stretches){
        yard_surface_walk_from(track.grid, track.first, track.level), .whole = track.level,
        .count = 1 + (int32_t)(yard_distance(track.level.from, track.level.to) / STRETCH)};
}

static bool next_stretch(stretches *all)
{
    if (all->done == all->count)
        return false;
    const yard_nav_grid *grid = all->walk.nav;
    const double first = (double)all->done++ / all->count;
    yard_surface_walk_to(&all->walk, first);
    const int32_t climb = (all->walk.cell.y - all->walk.level.cell.y) / grid->floors.pitch;
    all->line = (yard_segment){
        yard_point_raised(grid, yard_segment_at(all->whole, first), climb),
        yard_point_raised(grid, yard_segment_at(all->whole, (double)all->done / all->count),
                          climb)};
    return true;
}

typedef struct {
    yard_cell position; /* on the stretch's floor */
    int32_t climb;      /* from there */
    double gap; /* the square of a radius beyond which the disc gets here: not always the least */
} flooded_cell;

typedef struct {
    const yard_nav_grid *grid;
    yard_segment line;
    yard_rect box;
    size_t count;
    uint16_t numbers[MAX_SIDE * MAX_SIDE]; /* of each position among `cells`, from 1 */
    flooded_cell cells[MAX_SIDE * MAX_SIDE];
} flood;

static void add_cell(flood *work, flooded_cell cell)
{
    work->cells[work->count++] = cell;
    work->numbers[yard_rect_index(work->box, cell.position)] = (uint16_t)work->count;
}

static void begin_flood(flood *work, const stretches *at, double radius)
{
    const yard_nav_grid *grid = at->walk.nav;
    const yard_rect ends = yard_rect_around(
        yard_rect_of(at->walk.cell), yard_rect_of(yard_plane_cell(grid->layout, at->line.to)));
    work->grid = grid;
    work->line = at->line;
    work->box = yard_rect_grown(ends, (int32_t)(radius / YARD_HEX_LINE_SPACING) + 4);
    work->count = 0;
    memset(work->numbers, 0, yard_rect_area(work->box) * sizeof work->numbers[0]);
    add_cell(work, (flooded_cell){at->walk.cell, 0, 0});
}

/* The square of the distance to a side. Unless `is_exact`, any that is on the same side of `max`
 * and no less will do. */
static inline double gap_to(const flood *work, yard_point centre, yard_plane_side side,
                            double radius, bool is_exact)
{
    const double to_middle =
        yard_segment_gap(work->line, yard_point_plus(centre, side.normal, 0.5));
    if (to_middle >= (radius + 0.5) * (radius + 0.5) || (!is_exact && to_middle < radius * radius))
        return to_middle;
    const yard_segment edge = yard_plane_edge(work->grid->layout, centre, side);
    const yard_segment line = work->line;
    return line.from.x == line.to.x && line.from.y == line.to.y ? yard_segment_gap(edge, line.from)
                                                                : yard_segments_gap(line, edge);
}

/* The floors that a step goes up, or YARD_CLOSED_SIDE if it is not allowed. */
static inline int32_t climb_of_step(const yard_nav_grid *grid, yard_cell from, unsigned direction)
{
    if (yard_nav_tile_allows(yard_nav_tile_at(grid, yard_tile_of(from)), yard_cell_index_of(from),
                             direction))
        return 0;
    return yard_step_cost_sum(grid, from, direction) ? yard_step_climb(grid, from, direction)
                                                     : YARD_CLOSED_SIDE;
}

/* Floods from one cell. Returns the square of a radius, less than this one, beyond which the disc
 * meets an obstacle there; or infinity. */
static double spread(flood *work, flooded_cell from, double radius)
{
    const yard_nav_grid *grid = work->grid;
    const yard_cell cell = yard_cell_raised(grid->floors, from.position, from.climb);
    const yard_point centre = yard_plane_centre(grid->layout, from.position);
    double min = INFINITY;
    for (unsigned number = 0; number < yard_plane_side_count(grid->layout); number++) {
        const yard_plane_side side = yard_plane_side_of(grid->layout, from.position, number);
        const int32_t climb = climb_of_step(grid, cell, side.direction);
        const yard_cell next = yard_cell_moved(from.position, side.direction, 1);
        const uint16_t known = work->numbers[yard_rect_index(work->box, next)];
        if (known && work->cells[known - 1].climb == from.climb + climb)
            continue;
        const bool is_obstacle = known || climb == YARD_CLOSED_SIDE;
        double gap = gap_to(work, centre, side, radius, is_obstacle);
        if (gap >= radius * radius)
            continue;
        gap = gap > from.gap ? gap : from.gap;
        if (!is_obstacle)
            add_cell(work, (flooded_cell){next, from.climb + climb, gap});
        else
            min =
                fmin(min, climb == YARD_CLOSED_SIDE ? gap : fmax(gap, work->cells[known - 1].gap));
    }
    return min;
}

/* As `spread`, for the first obstacle that a whole flood finds. */
static double find_obstacle(const stretches *at, double radius)
{
    if (!yard_nav_cost_anywhere(at->walk.nav, at->walk.cell))
        return 0;
    flood work; /* too large to zero */
    begin_flood(&work, at, radius);
    double gap = INFINITY;
    for (size_t i = 0; i < work.count && isinf(gap); i++)
        gap = spread(&work, work.cells[i], radius);
    return gap;
}

static bool may_meet_ramp(const stretches *at, double radius)
{
    return yard_line_may_meet_ramp(at->walk.nav, at->line, radius);
}

bool yard_surface_can_sweep(yard_track track, yard_cell last, double radius)
{
    stretches all = stretches_of(track);
    while (next_stretch(&all))
        if (!yard_disc_can_sweep(track.grid, all.line.from, all.line.to, radius) &&
            (!may_meet_ramp(&all, radius) || !isinf(find_obstacle(&all, radius - YARD_TOUCHING))))
            return false;
    yard_surface_walk_to(&all.walk, 1);
    return !all.walk.is_closed && yard_cells_meet(track.grid, all.walk.cell, last);
}

double yard_surface_wall_distance(yard_track track, double max)
{
    for (stretches all = stretches_of(track); max > 0 && next_stretch(&all);) {
        const double level = yard_wall_distance(track.grid, all.line, max);
        if (level == max || !may_meet_ramp(&all, max)) {
            max = level;
            continue;
        }
        /* What lies behind an obstacle may be on any floor, so the disc shrinks until it has room.
         */
        for (double gap; max > 0 && !isinf(gap = find_obstacle(&all, max));)
            max = fmin(sqrt(gap), nextafter(max, 0));
    }
    return max;
}

bool yard_surface_wall_is_within(yard_track track, double max)
{
    for (stretches all = stretches_of(track); next_stretch(&all);)
        if (yard_wall_is_within(track.grid, all.line, max) &&
            (!may_meet_ramp(&all, max) || !isinf(find_obstacle(&all, max))))
            return true;
    return false;
}

static bool floods_breach(const stretches *at, double radius)
{
    const yard_nav_grid *grid = at->walk.nav;
    if (!yard_nav_cost_anywhere(grid, at->walk.cell))
        return false;
    flood work;
    begin_flood(&work, at, radius);
    for (size_t i = 0; i < work.count; i++) {
        const flooded_cell cell = work.cells[i];
        if (yard_is_breached(grid, yard_cell_raised(grid->floors, cell.position, cell.climb)))
            return true;
        (void)spread(&work, cell, radius);
    }
    return false;
}

bool yard_surface_meets_breach(yard_track track, double radius)
{
    for (stretches all = stretches_of(track); next_stretch(&all);)
        if (may_meet_ramp(&all, fabs(radius))
                ? floods_breach(&all, fabs(radius))
                : yard_disc_meets_breach(track.grid, all.line, radius))
            return true;
    return false;
}
