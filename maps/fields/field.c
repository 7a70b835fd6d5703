#include <stdlib.h>

#include "maps/fields/dense.h"
#include "maps/fields/field_internal.h"
#include "maps/fields/values.h"

yard_hash yard_field_name(const yard_view *view, const yard_field_query *query)
{
    /* Headings are the same in either mode, and only the whole part of within² picks cells. */
    const uint64_t options[] = {(uint64_t)(query->within * query->within), query->partial,
                                query->format == YARD_FIELD_HEADING ? 0 : query->mode,
                                query->format};
    yard_hash name = yard_hash_extend(view->content, options, sizeof options);
    return yard_hash_extend(name, query->goals, query->goal_count * sizeof *query->goals);
}

yard_status yard_field_check(const yard_view *view, const yard_field_query *query)
{
    bool has_free_cell = view->regions->dearest > 0;
    for (const yard_cell *goal = query->goals; goal < query->goals + query->goal_count; goal++)
        if (yard_rect_holds(view->bounds, *goal) &&
            (query->partial ? has_free_cell
                            : yard_view_cost(view, yard_view_local(view, *goal)) > 0))
            return YARD_OK;
    yard_goals goals = {0};
    yard_status status = yard_goals_find(&goals, view, query, (yard_stop){0});
    yard_goals_clear(&goals);
    return status;
}

static yard_status solve_fast(yard_field *field, const yard_view *view, yard_searcher *searcher,
                              const yard_goals *goals)
{
    yard_status status = yard_relief_solve(&field->relief, view, searcher, goals);
    if (status != YARD_OK) {
        yard_relief_clear(&field->relief);
        return status;
    }
    field->slots = calloc(yard_view_tile_count(view), sizeof *field->slots);
    if (!field->slots)
        return YARD_ERR_NOMEM;
    field->slot_count = yard_view_tile_count(view);
    field->own_bytes +=
        yard_relief_bytes(&field->relief, view) + field->slot_count * sizeof *field->slots;
    return YARD_OK;
}

static yard_status solve_dense(yard_field *field, const yard_view *view, yard_searcher *searcher,
                               const yard_goals *goals)
{
    size_t bytes = (size_t)view->bounds.width * (size_t)view->bounds.height *
                   yard_field_cell_bytes(field->format);
    field->cells = malloc(bytes);
    if (!field->cells)
        return YARD_ERR_NOMEM;
    field->own_bytes += bytes;
    return field->format == YARD_FIELD_HEADING
               ? yard_solve_headings(view, searcher, goals, field->cells)
               : yard_solve_exact(view, searcher, goals, field->format, field->cells);
}

yard_status yard_field_solve(yard_field *field, const yard_view *view, yard_searcher *searcher,
                             const yard_field_query *query)
{
    bool is_fast = yard_field_depth(query->mode, query->format) == YARD_VIEW_HIERARCHY;
    if (is_fast && !view->clusters)
        return YARD_ERR_INVALID;
    field->own_bytes = sizeof *field;
    yard_goals goals = {0};
    yard_status status = yard_goals_find(&goals, view, query, searcher->stop);
    if (status == YARD_OK) {
        status = is_fast ? solve_fast(field, view, searcher, &goals) : YARD_ERR_TOO_LARGE;
        if (status == YARD_ERR_TOO_LARGE)
            status = solve_dense(field, view, searcher, &goals);
    }
    yard_goals_clear(&goals);
    yard_searcher_trim(searcher);
    return status;
}

void yard_field_free(yard_field *field)
{
    for (size_t i = 0; i < field->slot_count; i++)
        yard_part_release(&field->cache->sheets, field->slots[i].sheet);
    free(field->slots);
    yard_relief_clear(&field->relief);
    pthread_mutex_destroy(&field->extending);
    free(field->cells);
    free(field);
}

/* Threads that race for a slot have the same sheet and base, so it does not matter which wins. */
static bool fill_slots(yard_field *field, const yard_view *view, yard_block run)
{
    yard_sheet_slot *slots[YARD_SHEET_BATCH];
    yard_slope slopes[YARD_SHEET_BATCH] = {0};
    size_t count = 0;
    for (yard_cell tile = {run.x, run.y}; tile.x < run.x + run.width; tile.x++) {
        slots[count] = &field->slots[yard_view_tile_number(view, tile)];
        if (!slots[count]->sheet)
            slopes[count++] = yard_relief_slope(&field->relief, view, tile);
    }
    yard_placed_sheet placed[YARD_SHEET_BATCH];
    size_t made = yard_sheets_derive(&field->cache->sheets, view->kernels, slopes, count,
                                     field->format, placed);
    field->cache->tiles_made += made;
    field->cache->tiles_reused += count - made;
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        ok &= placed[i].sheet != NULL;
        atomic_store_explicit(&slots[i]->base, placed[i].base, memory_order_relaxed);
        const yard_sheet *none = NULL;
        if (!atomic_compare_exchange_strong(&slots[i]->sheet, &none, placed[i].sheet))
            yard_part_release(&field->cache->sheets, placed[i].sheet);
    }
    return ok;
}

static void print_run(const yard_field *field, const yard_view *view, yard_block filled,
                      yard_block run, yard_rect region, uint8_t *cells)
{
    yard_placed_sheet rows[2][1 + YARD_SHEET_BATCH] = {0};
    for (int up = 0; up < 2; up++) {
        for (int i = 0; i <= run.width; i++) {
            yard_cell tile = {run.x - 1 + i, run.y - up};
            if (!yard_rect_holds(filled, tile))
                continue;
            const yard_sheet_slot *slot = &field->slots[yard_view_tile_number(view, tile)];
            rows[up][i].sheet = slot->sheet;
            rows[up][i].base = slot->base;
        }
    }
    yard_sheets_print(view->kernels, rows[0], rows[1], run, field->format, region, cells);
}

static yard_status read_sheets(yard_field *field, const yard_view *view, yard_rect region,
                               uint8_t *cells)
{
    /* A region that begins on a border needs the tiles on its other side too. */
    yard_cell first =
        yard_tile_of((yard_cell){yard_max(region.x - 1, 0), yard_max(region.y - 1, 0)});
    yard_cell last =
        yard_tile_of((yard_cell){region.x + region.width - 1, region.y + region.height - 1});
    yard_block needed = {first.x, first.y, last.x - first.x + 1, last.y - first.y + 1};
    pthread_mutex_lock(&field->extending);
    yard_status status = yard_relief_extend_over(&field->relief, view, needed);
    pthread_mutex_unlock(&field->extending);
    if (status != YARD_OK)
        return status;
    for (yard_block run = {0, first.y, 0, 1}; run.y <= last.y; run.y++) {
        for (run.x = first.x; run.x <= last.x; run.x += run.width) {
            run.width = yard_min(YARD_SHEET_BATCH, last.x - run.x + 1);
            if (!fill_slots(field, view, run))
                return YARD_ERR_NOMEM;
            print_run(field, view, needed, run, region, cells);
        }
    }
    return YARD_OK;
}

static const uint8_t *dense_cell(const yard_field *field, const yard_view *view, yard_cell cell)
{
    size_t index = (size_t)cell.y * (size_t)view->bounds.width + (size_t)cell.x;
    return field->cells + index * yard_field_cell_bytes(field->format);
}

yard_status yard_field_read(yard_field *field, const yard_view *view, yard_rect region,
                            uint8_t *cells)
{
    region.x -= view->bounds.x;
    region.y -= view->bounds.y;
    if (!field->cells)
        return read_sheets(field, view, region, cells);
    size_t row_bytes = (size_t)region.width * yard_field_cell_bytes(field->format);
    for (int32_t y = region.y; y < region.y + region.height; y++, cells += row_bytes)
        memcpy(cells, dense_cell(field, view, (yard_cell){region.x, y}), row_bytes);
    return YARD_OK;
}

static double value_at(const yard_field *field, const yard_view *view, yard_cell cell)
{
    bool is_cost = field->format == YARD_FIELD_COST;
    if (!yard_rect_holds(view->bounds, cell))
        return is_cost ? INFINITY : (double)YARD_FIELD_NO_WAY;
    cell = yard_view_local(view, cell);
    if (field->cells) {
        const uint8_t *stored = dense_cell(field, view, cell);
        return is_cost ? yard_stored_cost(stored) : (double)*stored;
    }
    uint32_t mark = yard_relief_mark(&field->relief, view, cell);
    return is_cost ? yard_cost_of_mark(mark, YARD_STRAIGHT_UNITS)
                   : (double)yard_direction_of_mark(mark);
}

static yard_status extend_to_cells(yard_field *field, const yard_view *view, const yard_cell *cells,
                                   size_t count)
{
    yard_tile_list tiles = {0};
    for (size_t i = 0; i < count; i++) {
        yard_holder holders[4];
        int holder_count = yard_rect_holds(view->bounds, cells[i])
                               ? yard_holders_of(yard_view_local(view, cells[i]), holders)
                               : 0;
        for (int holder = 0; holder < holder_count; holder++) {
            if (!YARD_PUSH(tiles, holders[holder].tile)) {
                free(tiles.items);
                return YARD_ERR_NOMEM;
            }
        }
    }
    pthread_mutex_lock(&field->extending);
    yard_status status =
        yard_relief_extend(&field->relief, view, (yard_tile_span){tiles.items, tiles.count});
    pthread_mutex_unlock(&field->extending);
    free(tiles.items);
    return status;
}

yard_status yard_field_sample(yard_field *field, const yard_view *view, const yard_cell *cells,
                              size_t count, double *values)
{
    yard_status status = field->cells ? YARD_OK : extend_to_cells(field, view, cells, count);
    for (size_t i = 0; status == YARD_OK && i < count; i++)
        values[i] = value_at(field, view, cells[i]);
    return status;
}
