#include "maps/fields/dense.h"

#include "maps/fields/values.h"

static bool add_source(void *flood, yard_cell goal)
{
    return yard_flood_add_source(flood, goal);
}

yard_status yard_flood_from_goals(const yard_view *view, yard_searcher *searcher,
                                  const yard_goals *goals, yard_block block,
                                  yard_step_weights weights)
{
    yard_flood *flood = &searcher->flood;
    if (!yard_flood_begin(flood, view, block) ||
        !yard_goals_each(goals, view, block, add_source, flood))
        return YARD_ERR_NOMEM;
    return yard_flood_run(flood, weights, searcher->stop);
}

static uint8_t direction_of(uint64_t mark)
{
    if (mark == YARD_UNFLOODED)
        return YARD_FIELD_NO_WAY;
    return mark == 0 ? YARD_DIRECTION_AT_GOAL : (uint8_t)yard_mark_direction((uint32_t)mark);
}

yard_status yard_solve_exact(const yard_view *view, yard_searcher *searcher,
                             const yard_goals *goals, yard_field_format format, uint8_t *cells)
{
    yard_status status =
        yard_flood_from_goals(view, searcher, goals, view->world, yard_exact_weights());
    const yard_flood *flood = &searcher->flood;
    size_t width = (size_t)view->bounds.width;
    for (int32_t y = 0; status == YARD_OK && y < view->bounds.height; y++) {
        const uint64_t *marks =
            &flood->marks.items[yard_plot_index(&flood->plot, (yard_cell){0, y})];
        uint8_t *row = cells + (size_t)y * width * yard_field_cell_bytes(format);
        if (format == YARD_FIELD_DIRECTION)
            for (size_t x = 0; x < width; x++)
                row[x] = direction_of(marks[x]);
        else
            for (size_t x = 0; x < width; x++)
                yard_store_cost(row + x * sizeof(float), (float)yard_flooded_cost(marks[x]));
    }
    return status;
}
