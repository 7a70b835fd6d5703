/* The tiles of a fast sweep: their labels and their queue. */
#include "maps/search/sweeping/internal.h"

#include <stdlib.h>
#include <string.h>

enum {
    ROUNDS_PER_TILE = 24, /* on average, past which a bucket Dijkstra would have been quicker */
    SPARE_ROUNDS = 200,
    KEPT_TILES = 5 << 10,
    VISIT_NS = 2500,
    ROUND_NS = 1200,
    PAGE_NS = 1000,
};

void yard_sweeping_clear(yard_sweeping *sweeping)
{
    free(sweeping->tiles.items);
    free(sweeping->slots.items);
    free(sweeping->pages.items);
    free(sweeping->queue.items);
    free(sweeping->links.items);
    yard_heuristic_clear(&sweeping->from_target);
    *sweeping = (yard_sweeping){0};
}

void yard_sweeping_trim(yard_sweeping *sweeping)
{
    if (sweeping->pages.capacity > KEPT_TILES)
        yard_sweeping_clear(sweeping);
}

static yard_block columns_of(const yard_nav_grid *nav, yard_block block)
{
    const int32_t floor = yard_nav_tile_floor(nav, (yard_cell){0, block.y});
    if (floor != yard_nav_tile_floor(nav, (yard_cell){0, block.y + block.height - 1}))
        return (yard_block){block.x, 0, block.width, nav->columns.height};
    block.y = yard_nav_column_of(nav, (yard_cell){0, block.y}).y;
    return yard_rect_overlap(block, nav->columns);
}

bool yard_sweeping_begin(yard_sweeping *sweeping, const yard_nav_grid *nav,
                         const yard_kernels *kernels, yard_block block, yard_units units)
{
    for (size_t i = 0; i < sweeping->tiles.count; i++)
        sweeping->slots.items[sweeping->tiles.items[i].number] = 0;
    sweeping->nav = nav;
    sweeping->kernels = kernels;
    sweeping->block = columns_of(nav, block);
    sweeping->units = units;
    sweeping->target = (yard_sweeping_target){0};
    sweeping->tiles.count = sweeping->pages.count = 0;
    sweeping->queue.count = sweeping->links.count = 0;
    sweeping->has_met_edge = sweeping->has_skipped_link = false;
    sweeping->highest_entry = 0;
    sweeping->rest.rings = -1;
    const size_t columns = yard_rect_area(sweeping->block);
    /* With room for a floor, pages seldom move; memory that is not touched costs nothing. */
    return YARD_EXTEND(sweeping->slots, columns * (size_t)nav->floors.count) &&
           YARD_RESERVE(sweeping->pages, columns);
}

yard_sweeping_tile *yard_sweeping_touch(yard_sweeping *sweeping, yard_cell place)
{
    const uint32_t number = (uint32_t)yard_sweeping_number(sweeping, place);
    uint32_t *slot = &sweeping->slots.items[number];
    if (!*slot) {
        if (!YARD_PUSH(sweeping->tiles, (yard_sweeping_tile){place, .number = number}))
            return NULL;
        *slot = (uint32_t)sweeping->tiles.count;
    }
    return &sweeping->tiles.items[*slot - 1];
}

bool yard_sweeping_add_page(yard_sweeping *sweeping, yard_sweeping_tile *tile)
{
    if (tile->page)
        return true;
    if (!YARD_RESERVE(sweeping->pages, sweeping->pages.count + 1))
        return false;
    yard_padded_tile *fresh = &sweeping->pages.items[sweeping->pages.count++];
#pragma GCC unroll 8
    for (size_t i = 0; i < YARD_COUNT_OF(fresh->cells); i++)
        fresh->cells[i] = YARD_LABEL_FAR;
    tile->page = (uint32_t)sweeping->pages.count;
    return true;
}

void yard_sweeping_lower(yard_sweeping *sweeping, yard_sweeping_tile *tile, int cell_index,
                         uint32_t label)
{
    uint32_t *own = yard_sweeping_label_at(sweeping, tile, cell_index);
    *own = yard_lesser(*own, label);
    tile->stale_rows |= UINT64_C(1) << cell_index / YARD_SPAN;
    tile->stale_columns |= UINT64_C(1) << cell_index % YARD_SPAN;
    yard_sweeping_note_entry(sweeping, label);
}

bool yard_sweeping_enqueue(yard_sweeping *sweeping, yard_sweeping_tile *tile, uint32_t due,
                           uint32_t min)
{
    tile->min = tile->due ? yard_lesser(tile->min, min) : min;
    if (tile->due && tile->due <= due)
        return true;
    tile->due = due;
    return yard_heap_push(&sweeping->queue, (yard_heap_item){due, tile->number});
}

bool yard_sweeping_add_biased(yard_sweeping *sweeping, yard_cell cell, uint32_t distance,
                              uint32_t bias)
{
    if (sweeping->pages.count == 0)
        sweeping->first_source = cell;
    yard_sweeping_tile *tile = yard_sweeping_touch(sweeping, yard_tile_of(cell));
    if (!tile || !yard_sweeping_add_page(sweeping, tile))
        return false;
    yard_sweeping_lower(sweeping, tile, yard_cell_index_of(cell), distance << YARD_LABEL_SHIFT);
    return yard_sweeping_enqueue(
        sweeping, tile, 1 + (sweeping->target.bound ? bias : bias << YARD_LABEL_SHIFT), bias);
}

bool yard_sweeping_add_source(yard_sweeping *sweeping, yard_cell cell, uint32_t distance)
{
    return yard_sweeping_add_biased(sweeping, cell, distance, 0);
}

static bool is_too_expensive(const yard_sweeping *sweeping, const yard_sweeping_tile *tile)
{
    const uint64_t step = (uint64_t)yard_nav_tile_at(sweeping->nav, tile->place)->highest_cost *
                          sweeping->units.diagonal;
    if (sweeping->highest_entry + ((1 + step * YARD_NAV_TILE_CELLS) << YARD_LABEL_SHIFT) <
        YARD_MAX_SWEPT_LABEL)
        return false;
    const yard_padded_tile *labels = yard_sweeping_page(sweeping, tile);
    uint32_t found = 0;
    for (size_t i = 0; i < YARD_COUNT_OF(labels->cells); i++)
        found |= labels->cells[i] - YARD_MAX_SWEPT_LABEL < YARD_LABEL_FAR - YARD_MAX_SWEPT_LABEL;
    return found;
}

uint32_t yard_sweeping_label(const yard_sweeping *sweeping, yard_cell cell)
{
    uint32_t min = YARD_LABEL_FAR;
    yard_cell_in_tile places[4];
    for (int i = yard_tiles_with(cell, places); i-- > 0;) {
        const uint32_t *row =
            yard_sweeping_row(sweeping, places[i].tile, places[i].cell_index / YARD_SPAN);
        min = row ? yard_lesser(min, row[places[i].cell_index % YARD_SPAN]) : min;
    }
    return min;
}

static bool is_worth_a_visit(yard_sweeping *sweeping, const yard_sweeping_tile *tile)
{
    yard_sweeping_target *target = &sweeping->target;
    if (target->only_shortest)
        target->bound = yard_lesser(
            target->bound, 1 + yard_label_distance(yard_sweeping_label(sweeping, target->cell)));
    /* A link can refund that much of a label: see own_share. */
    uint64_t refund =
        sweeping->links.count > 0 && yard_nav_charges_entry(sweeping->nav)
            ? (uint64_t)sweeping->nav->component_tree->highest_cost * YARD_FINE_STRAIGHT / 2
            : 0;
    return !target->bound || tile->min < target->bound + refund;
}

yard_status yard_sweeping_run(yard_sweeping *sweeping, bool may_give_up, yard_stop stop)
{
    const yard_nav_grid *nav = sweeping->nav;
    yard_settler settler;
    yard_settler_begin(&settler, sweeping->kernels, sweeping->units);
    if (sweeping->rest.rings < 0)
        yard_sweeping_aim(sweeping);
    size_t rounds = 0;
    while (sweeping->queue.count > 0) {
        yard_heap_item next = yard_heap_pop(&sweeping->queue);
        yard_sweeping_tile *tile = &sweeping->tiles.items[sweeping->slots.items[next.tie] - 1];
        if (tile->due != next.key)
            continue;
        tile->due = 0;
        if (!is_worth_a_visit(sweeping, tile))
            continue;
        if (sweeping->target.bound && sweeping->target.max_visits-- == 0)
            return YARD_GAVE_UP;
        if (!yard_sweeping_take_borders(sweeping, tile))
            return YARD_ERR_NOMEM;
        const yard_sweeping_tile visited = *tile; /* passing labels on may move it */
        const size_t taken = yard_settle(&settler, yard_nav_tile_at(nav, visited.place), tile,
                                         yard_sweeping_page(sweeping, tile));
        if (!yard_meter(stop, VISIT_NS + taken * ROUND_NS))
            return YARD_STOPPED;
        rounds += taken;
        if (may_give_up && rounds > SPARE_ROUNDS + ROUNDS_PER_TILE * sweeping->pages.count)
            return YARD_GAVE_UP;
        if (!yard_sweeping_pass_on(sweeping, &visited) ||
            !yard_sweeping_pass_links(sweeping, visited.first_exit, stop))
            return yard_failure(stop);
    }
    for (size_t i = 0; i < sweeping->tiles.count; i++) {
        const yard_sweeping_tile *tile = &sweeping->tiles.items[i];
        if (tile->page && is_too_expensive(sweeping, tile))
            return YARD_GAVE_UP;
        if (!yard_meter(stop, PAGE_NS))
            return YARD_STOPPED;
    }
    return YARD_OK;
}

const uint32_t *yard_sweeping_row(const yard_sweeping *sweeping, yard_cell tile, int y)
{
    const yard_sweeping_tile *found = yard_sweeping_find(sweeping, tile);
    return found && found->page ? yard_padded_line(yard_sweeping_page(sweeping, found), y) : NULL;
}
