#include "tests/support/field_check.h"

#include <math.h>
#include <stdlib.h>

#include "tests/support/must.h"

uint8_t *field_cells(yard_field_cache *cache, rig *engine, const yard_field_query *query,
                     yard_rect region)
{
    uint8_t *cells = must_allocate((size_t)region.width * (size_t)region.height,
                                   yard_field_cell_bytes(query->format));
    yard_field *field;
    bool was_cached;
    yard_field_query cropped = *query;
    cropped.wanted = region;
    MUST(yard_field_open(cache, engine->nav, engine->searcher, &cropped, &field, &was_cached));
    MUST(yard_field_read_region(field, engine->nav, region, 0, cells, (yard_stop){0}));
    yard_field_close(field);
    return cells;
}

void follow_directions_by(step_rule *step, const void *context, const grid *map,
                          const uint8_t *directions, double *costs)
{
    const double unknown = -1;
    double *step_costs = must_allocate(grid_area(map), sizeof *step_costs);
    size_t *walked = must_allocate(grid_area(map), sizeof *walked);
    for (size_t i = 0; i < grid_area(map); i++)
        costs[i] = directions[i] == YARD_DIRECTION_AT_GOAL ? 0
                   : directions[i] == YARD_FIELD_NO_WAY    ? INFINITY
                                                           : unknown;
    for (size_t start = 0; start < grid_area(map); start++) {
        size_t length = 0;
        size_t at = start;
        while (costs[at] == unknown) {
            costs[at] = NAN; /* which is what a walk that comes back here finds */
            yard_absolute_cell next;
            step_costs[at] = step(context, grid_cell(map, at), directions[at], &next);
            if (isinf(step_costs[at]))
                break;
            walked[length++] = at;
            at = grid_index(map, next);
        }
        for (; length > 0; at = walked[--length]) {
            size_t from = walked[length - 1];
            double rest = isinf(costs[at]) ? NAN : costs[at];
            costs[from] = rest + step_costs[from];
        }
    }
    free(walked);
    free(step_costs);
}

static double plain_step(const void *map, yard_absolute_cell from, uint8_t direction,
                         yard_absolute_cell *to)
{
    *to = cell_moved(from, direction % YARD_DIRECTIONS, 1);
    return direction < YARD_DIRECTIONS ? grid_step_cost(map, from, *to) : INFINITY;
}

double *follow_directions(const grid *map, const uint8_t *directions)
{
    double *costs = must_allocate(grid_area(map), sizeof *costs);
    follow_directions_by(plain_step, map, map, directions, costs);
    return costs;
}

double follow_headings(const grid *map, const uint8_t *headings, double x, double y)
{
    const double stride = 0.2913; /* never lands on a cell's edge, where rounding would decide */
    double cost = 0;
    for (size_t steps = 0; steps < 10 * grid_area(map); steps++) {
        yard_absolute_cell cell = {(int32_t)floor(x), (int32_t)floor(y)};
        uint8_t heading = grid_at(map, cell) ? headings[grid_index(map, cell)] : YARD_FIELD_NO_WAY;
        if (heading >= YARD_HEADINGS)
            return heading == YARD_HEADING_AT_GOAL ? cost : NAN;
        cost += stride * grid_at(map, cell);
        x += stride * cos(2 * M_PI * heading / YARD_HEADINGS);
        y += stride * sin(2 * M_PI * heading / YARD_HEADINGS);
    }
    return NAN;
}
