/* A set of goals as the sources of a fast sweep. */
#include "maps/search/sweeping/internal.h"

uint32_t yard_goal_distance(const yard_nav_grid *nav, const yard_cell_set *goals, yard_cell goal,
                            uint32_t straight)
{
    uint32_t cost = yard_nav_charges_entry(nav) ? yard_nav_cost(nav, goal) : 0;
    return cost * straight / 2 + yard_fixed_to_units_up(yard_cell_set_bias(goals, goal), straight);
}

bool yard_label_ends_at(const yard_nav_grid *nav, const yard_cell_set *goals, yard_cell cell,
                        uint32_t label, uint32_t straight)
{
    return yard_cell_set_holds(goals, cell) &&
           yard_label_distance(label) >= yard_goal_distance(nav, goals, cell, straight);
}

typedef struct {
    yard_sweeping *sweeping;
    const yard_cell_set *goals;
} goal_adder;

static bool add_goal(void *context, yard_cell goal)
{
    const goal_adder *adder = context;
    uint32_t straight = adder->sweeping->units.straight;
    /* A label that is cut down to this makes the run give up, unless a real way replaces it. */
    uint32_t distance =
        yard_lesser(yard_goal_distance(adder->sweeping->nav, adder->goals, goal, straight),
                    (YARD_MAX_SWEPT_LABEL >> YARD_LABEL_SHIFT) + 1);
    uint32_t bias = yard_fixed_to_units_up(yard_cell_set_bias(adder->goals, goal), straight);
    return yard_sweeping_add_biased(adder->sweeping, goal, distance, yard_lesser(bias, distance));
}

bool yard_sweeping_add_goals(yard_sweeping *sweeping, const yard_cell_set *goals, yard_stop stop)
{
    yard_block block = sweeping->block;
    for (int32_t floor = 0; floor < sweeping->nav->floors.count; floor++) {
        const yard_block shared = yard_rect_overlap(block, yard_block_touching(goals->box));
        if (!yard_rect_empty(shared) &&
            !yard_cell_set_each(goals, shared, add_goal, &(goal_adder){sweeping, goals}, stop))
            return false;
        block.y += sweeping->nav->floors.pitch / YARD_TILE;
    }
    return true;
}
