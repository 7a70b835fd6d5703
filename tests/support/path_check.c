#include "tests/support/path_check.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double promised_accuracy = 1e-4;

static uint64_t hash_in(uint64_t hash, uint64_t value)
{
    return rng_next(&(rng){hash ^ value});
}

static uint64_t hash_in_cell(uint64_t hash, yard_absolute_cell cell)
{
    return hash_in(hash, (uint64_t)(uint32_t)cell.x << 32 | (uint32_t)cell.y);
}

static yard_absolute_cell heading(yard_absolute_cell from, yard_absolute_cell to)
{
    return (yard_absolute_cell){(to.x > from.x) - (to.x < from.x),
                                (to.y > from.y) - (to.y < from.y)};
}

static const char *leg_fault(const grid *map, const yard_absolute_cell *points, size_t leg,
                             yard_output output)
{
    yard_absolute_cell from = points[leg];
    yard_absolute_cell to = points[leg + 1];
    if (!yard_bounds_hold(map->bounds, to))
        return "a point is off the map";
    int32_t across = abs(to.x - from.x);
    int32_t down = abs(to.y - from.y);
    if (!across && !down)
        return "a point is repeated";
    if (across && down && across != down)
        return "a leg is not in a grid direction";
    if (output == YARD_OUTPUT_CELLS && yard_max(across, down) > 1)
        return "a cell is left out";
    if (output == YARD_OUTPUT_WAYPOINTS && leg > 0 &&
        cell_equal(heading(points[leg - 1], from), heading(from, to)))
        return "a waypoint is not a turning point";
    return NULL;
}

path_verdict path_check(const grid *map, const yard_path_query *query, const yard_path *path)
{
    if (path->point_count == 0 || !cell_equal(path->points[0], query->from) ||
        !cell_equal(path->points[path->point_count - 1], query->goal.to))
        return (path_verdict){.fault = "the ends are not those asked for"};

    path_verdict verdict = {.cells_hash = hash_in_cell(0, query->from)};
    bool has_diagonal = false;
    for (size_t leg = 0; leg + 1 < path->point_count; leg++) {
        verdict.fault = leg_fault(map, path->points, leg, query->output);
        if (verdict.fault)
            return verdict;
        yard_absolute_cell step = heading(path->points[leg], path->points[leg + 1]);
        has_diagonal |= step.x && step.y;
        for (yard_absolute_cell at = path->points[leg]; !cell_equal(at, path->points[leg + 1]);) {
            yard_absolute_cell next = {at.x + step.x, at.y + step.y};
            verdict.cost += grid_step_cost(map, at, next);
            verdict.cells_hash = hash_in_cell(verdict.cells_hash, next);
            at = next;
        }
    }
    double allowed_error = has_diagonal ? promised_accuracy * verdict.cost : 0;
    if (isinf(verdict.cost))
        verdict.fault = "a step enters a wall or cuts a corner";
    else if (!(fabs(path->cost - verdict.cost) <= allowed_error))
        verdict.fault = "the cost is not that of the steps";
    return verdict;
}

uint64_t path_fingerprint(yard_status status, const yard_path *path)
{
    uint64_t hash = hash_in(0, status);
    if (status != YARD_OK)
        return hash;
    uint64_t cost_bits;
    memcpy(&cost_bits, &path->cost, sizeof cost_bits);
    hash = hash_in(hash, cost_bits);
    for (size_t i = 0; i < path->point_count; i++)
        hash = hash_in_cell(hash, path->points[i]);
    return hash;
}
