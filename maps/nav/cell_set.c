#include "maps/nav/cell_set.h"

#include <stdlib.h>

#include "maps/nav/ramps_near.h"

enum { VISIT_NS = 30, GROUP_NS = 500 };

void yard_cell_set_clear(yard_cell_set *set)
{
    free(set->place_of_tile.items);
    free(set->groups.items);
    free(set->bias_pages.items);
    free(set->bias_rows.items);
    *set = (yard_cell_set){0};
}

static uint32_t *place_of(const yard_cell_set *set, yard_cell tile)
{
    return &set->place_of_tile.items[tile.y * set->tiles_across + tile.x];
}

bool yard_cell_set_begin(yard_cell_set *set, const yard_nav_grid *nav)
{
    while (set->groups.count > 0)
        *place_of(set, set->groups.items[--set->groups.count].tile) = 0;
    set->tiles_across = nav->world.width;
    set->box = (yard_rect){0};
    yard_cell_set_drop_bias(set);
    return YARD_EXTEND(set->place_of_tile, yard_nav_tile_count(nav));
}

/* Call it before the cells are added. */
static bool lower_bias(yard_cell_set *set, yard_cell_group *group, int32_t y, uint32_t bits,
                       yard_fixed_cost bias)
{
    int64_t above_first = bias.fixed - group->first_bias.fixed;
    if (!yard_bias_row_of(set, group, y) &&
        (above_first == 0 || (above_first > 0 && !(bits & ~group->rows[y]))))
        return true;
    if (!group->bias_page) {
        if (!YARD_PUSH(set->bias_pages, (yard_bias_page){{0}}))
            return false;
        group->bias_page = (uint32_t)set->bias_pages.count;
    }
    uint32_t *row = &set->bias_pages.items[group->bias_page - 1].rows[y];
    if (!*row) {
        yard_bias_row added;
        for (int x = 0; x < YARD_TILE; x++)
            added.cells[x] = group->first_bias;
        if (!YARD_PUSH(set->bias_rows, added))
            return false;
        *row = (uint32_t)set->bias_rows.count;
    }
    for (; bits; bits &= bits - 1) {
        int x = __builtin_ctz(bits);
        yard_fixed_cost *known = &set->bias_rows.items[*row - 1].cells[x];
        if (!(group->rows[y] >> x & 1) || bias.fixed < known->fixed)
            *known = bias;
    }
    return true;
}

bool yard_cell_set_add_row(yard_cell_set *set, yard_cell first, uint32_t bits, yard_fixed_cost bias)
{
    if (!bits)
        return true;
    yard_cell tile = yard_tile_of(first);
    uint32_t *place = place_of(set, tile);
    if (*place == 0) {
        if (!YARD_PUSH(set->groups,
                       (yard_cell_group){.tile = tile, .first_bias = bias, .min_bias = bias}))
            return false;
        *place = (uint32_t)set->groups.count;
    }
    yard_cell_group *group = &set->groups.items[*place - 1];
    set->max_bias = bias.fixed > set->max_bias.fixed ? bias : set->max_bias;
    if (yard_cell_set_is_biased(set) && !lower_bias(set, group, first.y % YARD_TILE, bits, bias))
        return false;
    group->min_bias = bias.fixed < group->min_bias.fixed ? bias : group->min_bias;
    group->rows[first.y % YARD_TILE] |= bits;
    int32_t left = __builtin_ctz(bits);
    yard_rect added = {first.x + left, first.y, YARD_TILE - __builtin_clz(bits) - left, 1};
    group->box = yard_rect_around(group->box, added);
    set->box = yard_rect_around(set->box, added);
    return true;
}

bool yard_cell_set_add_biased(yard_cell_set *set, yard_cell cell, yard_fixed_cost bias)
{
    int32_t x = cell.x % YARD_TILE;
    return yard_cell_set_add_row(set, (yard_cell){cell.x - x, cell.y}, 1U << x, bias);
}

bool yard_cell_set_add(yard_cell_set *set, yard_cell cell)
{
    return yard_cell_set_add_biased(set, cell, (yard_fixed_cost){0});
}

static uint32_t free_bits(const yard_nav_grid *nav, yard_cell first)
{
    return nav ? yard_free_row(nav, first.x / YARD_TILE, first.y) : UINT32_MAX;
}

bool yard_cell_set_add_rect(yard_cell_set *set, yard_rect cells, const yard_nav_grid *free_on,
                            yard_fixed_cost bias)
{
    int32_t end = cells.x + cells.width;
    for (yard_cell first = {0, cells.y}; first.y < cells.y + cells.height; first.y++) {
        for (first.x = cells.x - cells.x % YARD_TILE; first.x < end; first.x += YARD_TILE) {
            uint32_t bits = UINT32_MAX << yard_max(cells.x - first.x, 0) &
                            UINT32_MAX >> yard_max(first.x + YARD_TILE - end, 0);
            if (!yard_cell_set_add_row(set, first, bits & free_bits(free_on, first), bias))
                return false;
        }
    }
    return true;
}

bool yard_cell_set_add_all(yard_cell_set *set, const yard_cell_set *cells,
                           const yard_nav_grid *free_on, yard_fixed_cost bias, yard_stop stop)
{
    for (size_t i = 0; i < cells->groups.count; i++) {
        const yard_cell_group *group = &cells->groups.items[i];
        if (!yard_meter(stop, GROUP_NS + (bias.fixed ? YARD_TILE_CELLS : 0)))
            return false;
        for (int y = 0; y < YARD_TILE; y++) {
            yard_cell first = {group->tile.x * YARD_TILE, group->tile.y * YARD_TILE + y};
            if (!yard_cell_set_add_row(set, first, group->rows[y] & free_bits(free_on, first),
                                       bias))
                return false;
        }
    }
    return true;
}

void yard_cell_set_drop_bias(yard_cell_set *set)
{
    for (size_t i = 0; i < set->groups.count; i++) {
        set->groups.items[i].bias_page = 0;
        set->groups.items[i].first_bias.fixed = set->groups.items[i].min_bias.fixed = 0;
    }
    set->bias_pages.count = set->bias_rows.count = 0;
    set->max_bias.fixed = 0;
}

size_t yard_cell_set_bytes(const yard_cell_set *set)
{
    return set->place_of_tile.capacity * sizeof(uint32_t) +
           set->groups.capacity * sizeof(yard_cell_group) +
           set->bias_pages.capacity * sizeof(yard_bias_page) +
           set->bias_rows.capacity * sizeof(yard_bias_row);
}

yard_rect yard_cell_set_from_above(const yard_cell_set *set, const yard_nav_grid *nav)
{
    if (nav->floors.count == 1)
        return set->box;
    yard_rect box = {0};
    for (size_t i = 0; i < set->groups.count; i++)
        box = yard_rect_around(box, yard_rect_from_above(nav->floors, set->groups.items[i].box));
    return box;
}

int yard_cell_group_list(const yard_cell_group *group, yard_cell cells[YARD_TILE_CELLS])
{
    int count = 0;
    for (int32_t y = group->box.y; y < group->box.y + group->box.height; y++)
        for (uint32_t rest = group->rows[y % YARD_TILE]; rest; rest &= rest - 1)
            cells[count++] = (yard_cell){group->tile.x * YARD_TILE + __builtin_ctz(rest), y};
    return count;
}

bool yard_cell_set_each(const yard_cell_set *set, yard_block block,
                        bool (*visit)(void *context, yard_cell cell), void *context, yard_stop stop)
{
    for (yard_cell tile = {0, block.y}; tile.y < block.y + block.height; tile.y++) {
        for (tile.x = block.x; tile.x < block.x + block.width; tile.x++) {
            const yard_cell_group *group = yard_cell_set_group(set, tile);
            yard_cell cells[YARD_TILE_CELLS];
            int count = group ? yard_cell_group_list(group, cells) : 0;
            if (count > 0 && !yard_meter(stop, (size_t)count * VISIT_NS))
                return false;
            for (int i = 0; i < count; i++)
                if (!visit(context, cells[i]))
                    return false;
        }
    }
    return true;
}

/* The cells of a tile's row that the set holds along with those to their left and right. */
static uint32_t flanked(const yard_cell_set *set, yard_cell first)
{
    bool has_row = first.y >= set->box.y && first.y < set->box.y + set->box.height;
    const yard_cell_group *group = has_row ? yard_cell_set_group(set, yard_tile_of(first)) : NULL;
    uint32_t row = group ? group->rows[first.y % YARD_TILE] : 0;
    uint32_t left = yard_cell_set_holds(set, (yard_cell){first.x - 1, first.y});
    uint32_t right = yard_cell_set_holds(set, (yard_cell){first.x + YARD_TILE, first.y});
    return row & (row << 1 | left) & (row >> 1 | right << (YARD_TILE - 1));
}

bool yard_cell_set_each_on_rim(const yard_cell_set *set,
                               bool (*visit)(void *context, yard_cell cell), void *context,
                               yard_stop stop)
{
    for (size_t i = 0; i < set->groups.count; i++) {
        const yard_cell_group *group = &set->groups.items[i];
        yard_cell first = {group->tile.x * YARD_TILE, group->box.y};
        uint32_t above = flanked(set, (yard_cell){first.x, first.y - 1});
        uint32_t own = flanked(set, first);
        size_t count = 0;
        for (; first.y < group->box.y + group->box.height; first.y++) {
            uint32_t below = flanked(set, (yard_cell){first.x, first.y + 1});
            uint32_t rim = group->rows[first.y % YARD_TILE] & ~(above & own & below);
            for (; rim; rim &= rim - 1, count++)
                if (!visit(context, (yard_cell){first.x + __builtin_ctz(rim), first.y}))
                    return false;
            above = own;
            own = below;
        }
        if (!yard_meter(stop, GROUP_NS + count * VISIT_NS))
            return false;
    }
    return true;
}

typedef struct {
    const yard_cell_set *set;
    const yard_nav_grid *nav;
    bool (*visit)(void *context, yard_cell cell);
    void *context;
    yard_stop stop;
    yard_cell last;
} ramp_visit;

static bool visit_if_it_leaves(void *context, yard_cell from, const yard_ramp_step *step)
{
    ramp_visit *work = context;
    if (step->climb == YARD_CLOSED_SIDE || yard_cell_equal(from, work->last) ||
        !yard_cell_set_holds(work->set, from) ||
        yard_cell_set_holds(work->set, yard_ramp_step_end(work->nav, from, step)))
        return true;
    work->last = from;
    return yard_meter(work->stop, VISIT_NS) && work->visit(work->context, from);
}

bool yard_cell_set_each_at_ramp(const yard_cell_set *set, const yard_nav_grid *nav,
                                bool (*visit)(void *context, yard_cell cell), void *context,
                                yard_stop stop)
{
    ramp_visit work = {set, nav, visit, context, stop, {-1, -1}};
    for (size_t i = 0; yard_nav_has_ramps(nav) && i < set->groups.count; i++)
        if (!yard_meter(stop, GROUP_NS) ||
            !yard_nav_each_ramp(nav, set->groups.items[i].box, visit_if_it_leaves, &work))
            return false;
    return true;
}
