/* Headings: the direction of steepest descent of the travel time from the goals, which solves
 * the eikonal equation. The gradient is taken by upwind differences. A heading points only at
 * neighbours with earlier times, so a unit that follows headings from anywhere in a square cell
 * enters no wall and cannot circle. */
#include "maps/query/field/dense.h"
#include "maps/search/eikonal.h"

enum { CELL_NS = 30 };

/* The angle of a slope from 0 to 1, in headings. A polynomial, since libm's differ by machine. */
static int headings_of_slope(double slope)
{
    double degrees = slope * (45 + (1 - slope) * (14.02 + 3.8 * slope));
    return (int)(degrees * YARD_HEADINGS / 360 + 0.5);
}

/* The upwind difference on one axis, or 0. Turns *direction to the earlier neighbour. */
static double lead_along(const yard_eikonal *eikonal, uint32_t index, unsigned *direction)
{
    double ahead = yard_eikonal_beside(eikonal, index, *direction);
    double behind = yard_eikonal_beside(eikonal, index, yard_opposite(*direction));
    if (behind < ahead)
        *direction = yard_opposite(*direction);
    double lead = eikonal->times[index] - yard_earlier(ahead, behind);
    return lead > 0 ? lead : 0;
}

/* For a cell whose only earlier neighbours are diagonal. */
static int earliest_diagonal(const yard_eikonal *eikonal, uint32_t index)
{
    unsigned best = YARD_SOUTH_EAST;
    for (unsigned direction = best; direction < YARD_DIRECTIONS; direction += 2)
        if (yard_eikonal_beside(eikonal, index, direction) <
            yard_eikonal_beside(eikonal, index, best))
            best = direction;
    return (int)best * (YARD_HEADINGS / YARD_DIRECTIONS);
}

static int square_heading(const yard_eikonal *eikonal, uint32_t index)
{
    unsigned ways[2] = {YARD_EAST, YARD_SOUTH};
    double leads[2] = {lead_along(eikonal, index, &ways[0]), lead_along(eikonal, index, &ways[1])};
    int main = leads[1] > leads[0];
    if (leads[main] == 0)
        return earliest_diagonal(eikonal, index);
    int turn = (ways[!main] + YARD_DIRECTIONS - ways[main]) % YARD_DIRECTIONS == 2 ? 1 : -1;
    /* Between the two lies a diagonal neighbour, whose corner a unit could cross. */
    unsigned between = (ways[main] + (unsigned)(YARD_DIRECTIONS + turn)) % YARD_DIRECTIONS;
    int swerve = yard_eikonal_beside(eikonal, index, between) < eikonal->times[index]
                     ? headings_of_slope(leads[!main] / leads[main])
                     : 0;
    return (int)ways[main] * (YARD_HEADINGS / YARD_DIRECTIONS) + turn * swerve;
}

/* In the plane of regular hexes: with shifted columns, the first side faces 30° south of east. */
static int hex_heading(const yard_eikonal *eikonal, uint32_t index)
{
    enum { PER_SIDE = YARD_HEADINGS / YARD_HEX_SIDES };
    double times[YARD_HEX_SIDES];
    yard_eikonal_around_hex(eikonal, index, times);
    int main = 0;
    for (int side = 1; side < YARD_HEX_SIDES; side++)
        main = times[side] < times[main] ? side : main;
    double before = times[(main + YARD_HEX_SIDES - 1) % YARD_HEX_SIDES];
    double after = times[(main + 1) % YARD_HEX_SIDES];
    double share = (eikonal->times[index] - yard_earlier(before, after)) /
                   (eikonal->times[index] - times[main]);
    int swerve = share > 0.5 ? yard_min(headings_of_slope((2 * fmin(share, 1) - 1) / sqrt(3)),
                                        PER_SIDE / 2 - 1)
                             : 0;
    return main * PER_SIDE + (after < before ? swerve : -swerve) +
           (yard_grid_shifts_columns(eikonal->nav->layout) ? PER_SIDE / 2 : 0);
}

static uint8_t heading_at(const yard_eikonal *eikonal, uint32_t index)
{
    double time = eikonal->times[index];
    if (time == 0 || isinf(time))
        return time == 0 ? YARD_HEADING_AT_GOAL : YARD_FIELD_NO_WAY;
    int heading = yard_nav_is_hex(eikonal->nav) ? hex_heading(eikonal, index)
                                                : square_heading(eikonal, index);
    return (uint8_t)((heading + YARD_HEADINGS) % YARD_HEADINGS);
}

static bool list_taken(const yard_eikonal *eikonal, yard_link_edge_list *taken)
{
    const yard_link_edges *edges = &eikonal->nav->link_edges;
    yard_cell last = {-1, -1};
    for (uint32_t edge = 0; edge < edges->count; edge++) {
        yard_cell entry = edges->items[edge].from;
        double time = eikonal->link_edge_times[edge];
        if (time == 0 || time != eikonal->times[yard_flat_grid_index(eikonal->flat_grid, entry)] ||
            yard_cell_equal(entry, last))
            continue;
        last = entry;
        if (!YARD_PUSH(*taken, edge))
            return false;
    }
    return true;
}

yard_status yard_solve_headings(const yard_dense_request *request, uint8_t *cells,
                                yard_link_edge_list *taken)
{
    const yard_nav_grid *nav = request->grid;
    yard_eikonal eikonal;
    yard_status status =
        yard_eikonal_run(&eikonal, nav, request->goals, request->stop,
                         &request->dijkstra->flat_grid, &request->dijkstra->buckets);
    for (yard_cell cell = {0, 0}; status == YARD_OK && cell.y < nav->bounds.height; cell.y++) {
        for (cell.x = 0; cell.x < nav->bounds.width; cell.x++)
            *cells++ = heading_at(&eikonal, yard_flat_grid_index(eikonal.flat_grid, cell));
        status =
            yard_meter(request->stop, (size_t)nav->bounds.width * CELL_NS) ? YARD_OK : YARD_STOPPED;
    }
    if (status == YARD_OK && !list_taken(&eikonal, taken))
        status = YARD_ERR_NOMEM;
    yard_eikonal_clear(&eikonal);
    return status;
}
