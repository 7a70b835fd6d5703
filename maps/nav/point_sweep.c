#include "maps/nav/point_sweep.h"

bool yard_point_fits(const yard_nav_grid *nav, yard_point at, double tolerance)
{
    for (unsigned direction = YARD_SOUTH_EAST; direction < YARD_DIRECTIONS; direction += 2) {
        yard_point aside = {yard_step(direction).x, yard_step(direction).y};
        if (yard_nav_cost_anywhere(nav, yard_cell_under(yard_point_plus(at, aside, tolerance))))
            return true;
    }
    return yard_nav_has_ramps(nav) && yard_nav_cost_anywhere(nav, yard_place_under(nav, at));
}

/* Whether a point may pass the top-left corner of a cell. At one that a ramp reaches, the steps
 * between its places decide. */
static bool is_open_corner(const yard_nav_grid *nav, yard_cell corner)
{
    const yard_cell cells[4] = {
        {corner.x - 1, corner.y - 1}, {corner.x, corner.y - 1}, corner, {corner.x - 1, corner.y}};
    for (unsigned i = 0; yard_nav_has_ramps(nav) && i < 4; i++)
        if (yard_step_climb(nav, cells[i], 2 * i) != 0)
            return true;
    unsigned is_free = 0;
    for (unsigned i = 0; i < 4; i++) {
        if (!yard_nav_cost_anywhere(nav, cells[i]))
            continue;
        is_free |= 1U << i;
        if (yard_nav_cost_anywhere(nav, cells[(i + 1) % 4]) &&
            !yard_step_cost_sum(nav, cells[i], 2 * i))
            return false;
    }
    if ((is_free != 0x5 && is_free != 0xA) || yard_nav_diagonal(nav) != YARD_DIAGONAL_ALWAYS)
        return is_free != 0x5 && is_free != 0xA;
    return is_free == 0x5 ? yard_step_cost_sum(nav, cells[0], YARD_SOUTH_EAST)
                          : yard_step_cost_sum(nav, cells[1], YARD_SOUTH_WEST);
}

/* Those of a cell under a level line, on the floor that is `climb` above it. */
static bool passes_corners(const yard_nav_grid *nav, yard_segment line, double touching,
                           yard_cell cell, int32_t climb)
{
    for (int i = 0; i < 4; i++) {
        yard_cell corner = {cell.x + i % 2, cell.y + i / 2};
        yard_point at = {corner.x, corner.y};
        if (yard_segment_gap(line, at) < touching * touching &&
            yard_distance(at, line.from) > touching && yard_distance(at, line.to) > touching &&
            !is_open_corner(nav, yard_cell_raised(nav->floors, corner, climb)))
            return false;
    }
    return true;
}

static bool sweeps_one_floor(const yard_nav_grid *nav, yard_segment line, double tolerance)
{
    yard_line_walk walk = yard_line_walk_begin(nav->layout, line.from, line.to);
    do {
        bool is_free = yard_nav_cost_anywhere(nav, walk.cell);
        bool meets_fence =
            is_free && walk.direction != YARD_DIRECTIONS && !yard_is_diagonal(walk.direction) &&
            yard_nav_cost_anywhere(nav, yard_cell_moved(walk.cell, walk.direction, 1)) &&
            !yard_step_cost_sum(nav, walk.cell, walk.direction);
        if (meets_fence || !passes_corners(nav, line, tolerance, walk.cell, 0) ||
            (!is_free && !yard_point_fits(nav, yard_line_walk_middle(&walk), tolerance)))
            return false;
    } while (yard_line_walk_next(&walk));
    return true;
}

/* Near ramps, the point is followed as the set of free places that it may be on. */

enum { MAX_OPTIONS = 16 };

typedef struct {
    yard_cell position; /* on the floor of the line's start */
    int32_t climb;
    /* Where it has been since the search began: the first place that the line ran over, and the
     * first after that on another floor. Their shares are negative until then. */
    yard_floor_change first, second;
} option;

typedef struct {
    const yard_nav_grid *nav;
    yard_segment level;
    double tolerance;
    int count;
    option options[MAX_OPTIONS];
} follower;

static yard_cell place_of(const follower *work, const option *own)
{
    return yard_cell_raised(work->nav->floors, own->position, own->climb);
}

static yard_rect cells_touching(yard_point at, double tolerance)
{
    const yard_point aside = {1, 1};
    return yard_rect_around(yard_rect_of(yard_cell_under(yard_point_plus(at, aside, -tolerance))),
                            yard_rect_of(yard_cell_under(yard_point_plus(at, aside, tolerance))));
}

static void add_option(follower *work, option added)
{
    for (int i = 0; i < work->count; i++)
        if (yard_cell_equal(place_of(work, &work->options[i]), place_of(work, &added)))
            return;
    if (work->count < MAX_OPTIONS)
        work->options[work->count++] = added;
}

static void add_place(follower *work, yard_cell place)
{
    const yard_floors floors = work->nav->floors;
    const int32_t climb =
        yard_floor_of(floors, place) - yard_point_floor(work->nav, work->level.from);
    if (yard_nav_cost_anywhere(work->nav, place))
        add_option(
            work,
            (option){yard_cell_raised(floors, place, -climb), climb, {.share = -1}, {.share = -1}});
}

/* The free places that a point of the stack may be meant to lie on. */
static void add_places_at(follower *work, yard_point at)
{
    const yard_rect cells = cells_touching(at, work->tolerance);
    for (yard_cell cell = {0, cells.y}; cell.y < cells.y + cells.height; cell.y++)
        for (cell.x = cells.x; cell.x < cells.x + cells.width; cell.x++)
            add_place(work, cell);
    /* Or it has the floor of a blocked one, beyond a ramp. */
    const yard_cell own = yard_cell_under(at);
    const bool has_none = work->count == 0;
    for (yard_cell cell = {0, cells.y}; has_none && cell.y < cells.y + cells.height; cell.y++) {
        for (cell.x = cells.x; cell.x < cells.x + cells.width; cell.x++) {
            bool is_closed = false;
            add_place(work, yard_cell_across(work->nav, own, cell, &is_closed));
        }
    }
}

/* Keeps the options that touch a point of the level line, and adds where steps lead among those. */
static void move_to(follower *work, yard_point at)
{
    const yard_rect cells = cells_touching(at, work->tolerance);
    const int before = work->count;
    work->count = 0;
    for (int i = 0; i < before; i++)
        if (yard_rect_holds(cells, work->options[i].position))
            work->options[work->count++] = work->options[i];
    for (int i = 0; yard_rect_area(cells) > 1 && i < work->count; i++) {
        const yard_cell place = place_of(work, &work->options[i]);
        for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
            option next = work->options[i];
            next.position = yard_cell_moved(next.position, direction, 1);
            if (!yard_rect_holds(cells, next.position) ||
                !yard_step_cost_sum(work->nav, place, direction))
                continue;
            next.climb += yard_step_climb(work->nav, place, direction);
            add_option(work, next);
        }
    }
}

/* Takes the line over one cell. */
static void pass(follower *work, const yard_line_walk *walk, double entered)
{
    move_to(work, yard_segment_at(work->level, entered));
    move_to(work, yard_segment_at(work->level, (entered + walk->left) / 2));
    const int before = work->count;
    work->count = 0;
    for (int i = 0; i < before; i++) {
        option own = work->options[i];
        const yard_floor_change here = {entered, place_of(work, &own)};
        if (own.first.share < 0)
            own.first = here;
        else if (own.second.share < 0 && yard_floor_of(work->nav->floors, here.cell) !=
                                             yard_floor_of(work->nav->floors, own.first.cell))
            own.second = here;
        if (passes_corners(work->nav, work->level, work->tolerance, walk->cell, own.climb))
            work->options[work->count++] = own;
    }
}

/* Follows the line from a share of the way, where it has its options. NULL unless one arrives. */
static const option *follow(follower *work, double share, yard_point to)
{
    yard_line_walk walk = yard_line_walk_begin(YARD_GRID_SQUARE, work->level.from, work->level.to);
    do {
        if (walk.left > share)
            pass(work, &walk, fmax(walk.entered, share));
    } while (work->count > 0 && yard_line_walk_next(&walk));
    move_to(work, work->level.to);
    follower end = {work->nav, work->level, work->tolerance, .count = 0};
    add_places_at(&end, to);
    for (int i = 0; i < work->count; i++)
        for (int k = 0; k < end.count; k++)
            if (yard_cell_equal(place_of(work, &work->options[i]), place_of(&end, &end.options[k])))
                return &work->options[i];
    return NULL;
}

bool yard_point_can_sweep(const yard_nav_grid *nav, yard_segment line, double tolerance)
{
    const yard_segment level = yard_line_level(nav, line);
    if (!yard_line_may_meet_ramp(nav, level, 0))
        return level.to.y == line.to.y && sweeps_one_floor(nav, line, tolerance);
    follower work = {nav, level, tolerance, .count = 0};
    add_places_at(&work, line.from);
    return follow(&work, 0, line.to);
}

bool yard_point_can_bend(const yard_nav_grid *nav, yard_segment line, yard_point after,
                         double tolerance)
{
    const yard_point corner = {round(line.to.x), round(line.to.y)};
    if (yard_distance(line.to, corner) > tolerance)
        return true;
    if (!is_open_corner(nav, yard_cell_under(corner)))
        return false;
    if (!yard_line_may_meet_ramp(nav, (yard_segment){corner, corner}, 0))
        return true;
    /* It must leave from a place that it came to. */
    follower work = {nav, yard_line_level(nav, line), tolerance, .count = 0};
    add_places_at(&work, line.from);
    if (!follow(&work, 0, line.to))
        return true;
    work.level = yard_line_level(nav, (yard_segment){work.level.to, after});
    return follow(&work, 0, after) ||
           !yard_point_can_sweep(nav, (yard_segment){line.to, after}, tolerance);
}

bool yard_point_next_floor(const yard_nav_grid *nav, yard_segment line, double tolerance,
                           yard_floor_change *change)
{
    follower work = {nav, yard_line_level(nav, line), tolerance, .count = 0};
    if (change->share < 0)
        add_places_at(&work, line.from);
    else
        add_place(&work, change->cell);
    const option *way = follow(&work, fmax(change->share, 0), line.to);
    if (!way || (change->share >= 0 && way->second.share <= change->share))
        return false;
    *change = change->share < 0 ? way->first : way->second;
    return true;
}
