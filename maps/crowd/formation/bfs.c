/* A breadth-first search, which takes no account of costs. */
#include <stdlib.h>

#include "maps/crowd/formation/formation_internal.h"

static void add(yard_bfs *near, yard_cell cell, int32_t steps)
{
    if (!yard_rect_holds(near->window, cell) || yard_bfs_at(near, cell))
        return;
    near->cells[near->count++] = (yard_bfs_cell){cell, steps};
    near->numbers[yard_rect_index(near->window, cell)] = (uint32_t)near->count;
}

bool yard_bfs_run(yard_bfs *near, const yard_nav_grid *nav, yard_cell start, yard_rect window,
                  int32_t steps, size_t min)
{
    size_t area = yard_rect_area(window);
    *near = (yard_bfs){.window = window,
                       .cells = malloc(area * sizeof *near->cells),
                       .numbers = calloc(area, sizeof *near->numbers)};
    if (!near->cells || !near->numbers)
        return false;
    add(near, start, 0);
    for (size_t i = 0; i < near->count; i++) {
        yard_bfs_cell from = near->cells[i];
        if (from.steps >= steps && near->count >= min)
            break;
        for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++)
            if (yard_step_cost_sum(nav, from.cell, direction))
                add(near, yard_cell_moved(from.cell, direction, 1), from.steps + 1);
    }
    return true;
}

const yard_bfs_cell *yard_bfs_at(const yard_bfs *near, yard_cell cell)
{
    uint32_t number = yard_rect_holds(near->window, cell)
                          ? near->numbers[yard_rect_index(near->window, cell)]
                          : 0;
    return number ? &near->cells[number - 1] : NULL;
}

void yard_bfs_clear(yard_bfs *near)
{
    free(near->cells);
    free(near->numbers);
}
