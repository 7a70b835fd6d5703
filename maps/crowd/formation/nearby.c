/* Dijkstra's search, in which a step counts 1 plus the toll of the cell that it enters. That is the
 * same from every side, so a cell is final when it is first met. */
#include <stdlib.h>

#include "maps/base/meter.h"
#include "maps/base/word_heap.h"
#include "maps/crowd/formation/formation_internal.h"

enum { CELL_NS = 150, TOLL_STEPS = 8, MAX_TOLL = 4096, MAX_TOTAL_TOLL = 1 << 30 };

/* It grows as the square, so that a unit goes a few cells to stay on a road, and any distance to
 * stay out of lava. */
static int32_t toll_of(uint32_t cost, uint32_t usual_cost)
{
    if (cost <= yard_like_cost(usual_cost))
        return 0;
    const double excess = (double)cost / usual_cost - 1;
    return (int32_t)fmin(ceil(TOLL_STEPS * excess * excess), MAX_TOLL);
}

static bool add(yard_nearby *near, yard_word_heap *open, yard_cell cell, yard_nearby_cell from)
{
    const uint32_t key = yard_window_key(near->nav, near->window, cell);
    uint32_t number = 0;
    if (key == YARD_OUTSIDE_WINDOW)
        return true;
    if (!yard_number_of(&near->numbers, key, &number))
        return false;
    if (number < near->cells.count)
        return true;
    const int32_t toll = from.toll + toll_of(yard_nav_cost(near->nav, cell), near->usual_cost);
    const yard_nearby_cell found = {cell, from.steps + 1, yard_min(toll, MAX_TOTAL_TOLL)};
    return YARD_PUSH(near->cells, found) &&
           yard_word_heap_push(open, (uint64_t)(found.steps + found.toll) << 32 | number);
}

bool yard_nearby_find(yard_nearby *near, yard_cell start, int32_t steps, size_t min, yard_stop stop)
{
    const yard_nav_grid *nav = near->nav;
    yard_word_heap open = {0};
    bool ok = yard_numbering_begin(&near->numbers) &&
              add(near, &open, start, (yard_nearby_cell){.steps = -1});
    for (size_t done = 0; ok && open.count > 0; done++) {
        const uint32_t number = (uint32_t)yard_word_heap_pop(&open);
        yard_nearby_cell from = near->cells.items[number];
        if (from.steps + from.toll >= steps && done >= min)
            break;
        near->reach = yard_max(near->reach, from.steps + from.toll + 1);
        from.toll = number > 0 ? from.toll : 0; /* no unit need pass over the start */
        ok = yard_meter(stop, CELL_NS);
        for (unsigned direction = 0; ok && direction < YARD_DIRECTIONS; direction++)
            if (yard_step_cost_sum(nav, from.cell, direction))
                ok = add(near, &open, yard_nav_neighbour(nav, from.cell, direction), from);
    }
    free(open.items);
    return ok;
}

const yard_nearby_cell *yard_nearby_at(const yard_nearby *near, yard_cell from_above)
{
    uint32_t first = UINT32_MAX;
    if (!yard_rect_holds(near->window, from_above))
        return NULL;
    for (int32_t floor = 0; floor < near->nav->floors.count; floor++) {
        const yard_cell cell = yard_cell_raised(near->nav->floors, from_above, floor);
        const yard_numbered *slot =
            yard_numbering_slot(&near->numbers, yard_window_key(near->nav, near->window, cell) + 1);
        first = slot->key && slot->number < first ? slot->number : first;
    }
    return first < UINT32_MAX ? &near->cells.items[first] : NULL;
}

void yard_nearby_clear(yard_nearby *near)
{
    free(near->cells.items);
    yard_numbering_clear(&near->numbers);
}
