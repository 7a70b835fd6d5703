#include "tests/support/grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/must.h"

grid grid_create(yard_rect bounds, uint8_t fill)
{
    grid map = {.bounds = bounds};
    map.terrain = must_allocate(grid_area(&map), 1);
    memset(map.terrain, fill, grid_area(&map));
    return map;
}

void grid_destroy(grid *map)
{
    free(map->terrain);
    map->terrain = NULL;
}

grid grid_from_snapshot(const yard_snapshot *snapshot)
{
    grid map = grid_create(yard_snapshot_bounds(snapshot), 0);
    yard_snapshot_read(snapshot, map.bounds, 0, map.terrain);
    return map;
}

yard_snapshot *grid_to_snapshot(const grid *map)
{
    yard_snapshot *snapshot;
    MUST(yard_snapshot_create(
        (yard_world_spec){map->bounds, YARD_GRID_SQUARE, .terrain = map->terrain}, &snapshot));
    return snapshot;
}

void edit_world(yard_snapshot **world, const yard_change *changes, size_t count)
{
    yard_snapshot *next;
    MUST(yard_snapshot_edit(*world, changes, count, &next, NULL));
    yard_snapshot_release(*world);
    *world = next;
}

uint8_t grid_at(const grid *map, yard_absolute_cell cell)
{
    return yard_bounds_hold(map->bounds, cell) ? map->terrain[grid_index(map, cell)] : 0;
}

void grid_set(grid *map, yard_absolute_cell cell, uint8_t terrain)
{
    if (yard_bounds_hold(map->bounds, cell))
        map->terrain[grid_index(map, cell)] = terrain;
}

void grid_fill(grid *map, yard_rect area, uint8_t terrain)
{
    area = yard_rect_overlap(area, map->bounds);
    for (int32_t y = area.y; y < area.y + area.height; y++)
        for (int32_t x = area.x; x < area.x + area.width; x++)
            grid_set(map, (yard_absolute_cell){x, y}, terrain);
}

double grid_step_cost(const grid *map, yard_absolute_cell from, yard_absolute_cell to)
{
    if (!grid_at(map, from) || !grid_at(map, to))
        return INFINITY;
    int32_t across = abs(to.x - from.x);
    int32_t down = abs(to.y - from.y);
    if (yard_max(across, down) != 1)
        return INFINITY;
    if (!grid_at(map, (yard_absolute_cell){from.x, to.y}) ||
        !grid_at(map, (yard_absolute_cell){to.x, from.y}))
        return INFINITY;
    return (across && down ? M_SQRT2 : 1.0) * (grid_at(map, from) + grid_at(map, to)) / 2;
}

yard_absolute_cell grid_random_free_cell(const grid *map, rng *random)
{
    enum { ATTEMPTS = 1000 };
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        yard_absolute_cell cell = rng_cell(random, map->bounds);
        if (grid_at(map, cell))
            return cell;
    }
    size_t index = 0;
    while (index + 1 < grid_area(map) && !map->terrain[index])
        index++;
    return grid_cell(map, index);
}
