/* Chooses how a field is solved, and keeps solved fields in a cache under their names. */
#include <stdlib.h>

#include "maps/query/field/dense.h"
#include "maps/query/field/field.h"
#include "maps/query/field/field_internal.h"
#include "maps/query/field/flee.h"
#include "maps/query/field/links.h"
#include "maps/query/field/short_links.h"
#include "maps/query/searcher.h"

_Static_assert(sizeof(yard_absolute_cell) == 3 * sizeof(int32_t) &&
                   offsetof(yard_absolute_cell, x) == 0,
               "a field's name hashes its goals as their numbers");

yard_hash yard_field_name(const yard_nav_data *data, const yard_field_query *query)
{
    const yard_goal *goal = &query->goal;
    bool flees = goal->kind == YARD_GOAL_AWAY;
    double gap = goal->distance * goal->distance;
    /* Headings and flight are the same in either mode, and cells' gaps are integers. */
    const uint64_t options[] = {(uint64_t)(flees ? ceil(gap) : gap),
                                flees,
                                query->partial,
                                goal->kind == YARD_GOAL_WITHIN &&
                                    yard_nav_unit_size(data->grid) > 1,
                                query->format == YARD_FIELD_HEADING || flees ? 0 : query->mode,
                                query->format,
                                goal->needs_sight,
                                goal->bias != NULL,
                                yard_goal_count(goal)};
    yard_hash name = yard_hash_extend(data->content, options, sizeof options);
    /* The content says where the area is. */
    if (goal->area)
        return yard_hash_join(name, goal->area->hash);
    if (goal->has_positions && goal->kind != YARD_GOAL_AT) {
        name = yard_hash_extend(name, &goal->distance, sizeof goal->distance);
        for (size_t i = 0; i < yard_goal_count(goal); i++) {
            const yard_absolute_point point = yard_goal_point(goal, i);
            name = yard_hash_extend(name, (double[]){point.x, point.y, point.floor},
                                    3 * sizeof(double));
        }
    }
    if (goal->bias)
        name = yard_hash_extend(name, goal->bias, goal->count * sizeof *goal->bias);
    return yard_hash_extend(name, goal->cells ? goal->cells : &goal->to,
                            yard_goal_count(goal) * sizeof goal->to);
}

yard_status yard_field_check_goals(const yard_nav_data *data, yard_searcher *searcher,
                                   const yard_field_query *query)
{
    const yard_nav_grid *nav = data->grid;
    if (query->goal.kind == YARD_GOAL_AWAY)
        return yard_flee_field_check(nav, query, searcher->stop);
    bool has_free_cell = nav->component_tree->highest_cost > 0;
    for (size_t i = 0; i < yard_goal_count(&query->goal); i++) {
        yard_absolute_cell cell = yard_goal_cell(&query->goal, i);
        if (yard_nav_holds(nav, cell) &&
            (query->partial ? has_free_cell : yard_nav_cost(nav, yard_nav_local(nav, cell)) > 0))
            return YARD_OK;
    }
    yard_cell_set goals = {0};
    yard_status status = yard_goals_find(&goals, &searcher->places, nav, query, searcher->stop);
    yard_cell_set_clear(&goals);
    return status;
}

static yard_status solve_fast(yard_field *field, const yard_nav_data *data, yard_searcher *searcher,
                              yard_cell_set *goals)
{
    const yard_nav_grid *nav = data->grid;
    yard_status status = yard_potentials_solve(&field->potentials, data->hierarchy, goals,
                                               &searcher->exact.sweeping, searcher->stop);
    if (status == YARD_OK && data->link_graph)
        status = yard_potentials_add_links(&field->potentials, data->link_graph,
                                           &searcher->exact.sweeping, searcher->stop,
                                           &field->link_edges);
    if (status == YARD_OK && data->hierarchy->links.included_count > 0)
        status = yard_potentials_list_short_links(&field->potentials, data->hierarchy,
                                                  &searcher->exact.sweeping, searcher->stop,
                                                  &field->link_edges);
    if (status != YARD_OK) {
        field->link_edges.count = 0;
        yard_potentials_clear(&field->potentials);
        return status;
    }
    field->slots = calloc(yard_nav_tile_count(nav), sizeof *field->slots);
    if (!field->slots)
        return YARD_ERR_NOMEM;
    field->potentials.lock = &field->extending;
    field->slot_count = yard_nav_tile_count(nav);
    field->item.bytes += yard_potentials_bytes(&field->potentials, data->hierarchy) +
                         field->slot_count * sizeof *field->slots;
    if (yard_nav_charges_entry(nav) || yard_cell_set_is_biased(goals)) {
        field->goals = *goals;
        *goals = (yard_cell_set){0};
        field->item.bytes += yard_cell_set_bytes(&field->goals);
    }
    return YARD_OK;
}

static yard_status solve_dense(yard_field *field, const yard_nav_data *data,
                               yard_searcher *searcher, const yard_cell_set *goals)
{
    const yard_nav_grid *nav = data->grid;
    const bool is_part = !yard_rect_empty(field->part);
    yard_cell_set part = {0};
    const bool has_pages =
        (!is_part || (yard_cell_set_begin(&part, nav) &&
                      yard_cell_set_add_rect(&part, field->part, NULL, (yard_fixed_cost){0}))) &&
        yard_field_pages_create(&field->pages, nav, field->format, is_part ? &part : NULL,
                                searcher->stop);
    yard_cell_set_clear(&part);
    if (!has_pages)
        return yard_failure(searcher->stop);
    field->item.bytes += yard_field_pages_bytes(&field->pages, nav);
    yard_dense_request request = {nav, data->kernels, goals, &field->pages, .stop = searcher->stop};
    request.part = field->part;
    request.eikonal = &searcher->eikonal;
    request.sweeping = &searcher->exact.sweeping;
    request.dijkstra = &searcher->dijkstra;
    return field->format == YARD_FIELD_HEADING ? yard_solve_headings(&request, &field->link_edges)
                                               : yard_solve_exact(&request, &field->link_edges);
}

static yard_status solve_flight(yard_field *field, const yard_nav_grid *nav,
                                const yard_field_query *query, yard_stop stop)
{
    yard_status status = yard_flee_field_solve(&field->pages, nav, query, stop, &field->link_edges);
    field->item.bytes += yard_field_pages_bytes(&field->pages, nav);
    return status;
}

/* Fills in a field that has only its cache, format and part. */
static yard_status solve(yard_field *field, const yard_nav_data *data, yard_searcher *searcher,
                         const yard_field_query *query)
{
    if (query->goal.kind == YARD_GOAL_AWAY)
        return solve_flight(field, data->grid, query, searcher->stop);
    bool is_fast = yard_field_depth(query->mode, query->format) == YARD_NAV_HIERARCHY;
    if (is_fast && !data->hierarchy)
        return YARD_ERR_INVALID;
    yard_cell_set goals = {0};
    yard_status status =
        yard_goals_find(&goals, &searcher->places, data->grid, query, searcher->stop);
    if (status == YARD_OK) {
        status = is_fast ? solve_fast(field, data, searcher, &goals) : YARD_GAVE_UP;
        if (status == YARD_GAVE_UP)
            status = solve_dense(field, data, searcher, &goals);
    }
    yard_cell_set_clear(&goals);
    yard_sweeping_trim(&searcher->exact.sweeping);
    yard_dijkstra_trim(&searcher->dijkstra);
    yard_eikonal_trim(&searcher->eikonal);
    return status;
}

/* What a field holds, even if solving it failed. */
static void release(void *item)
{
    yard_field *field = item;
    for (size_t i = 0; i < field->slot_count; i++)
        yard_interned_release(&field->cache->lru.interner, field->slots[i].flow_tile);
    free(field->slots);
    yard_potentials_clear(&field->potentials);
    pthread_mutex_destroy(&field->extending);
    yard_field_pages_clear(&field->pages);
    free(field->link_edges.items);
    yard_cell_set_clear(&field->goals);
}

/* `part` is for a field that has to be solved. */
static yard_status open_named(yard_field_cache *cache, const yard_nav_data *data,
                              yard_searcher *searcher, const yard_field_query *query,
                              yard_hash name, yard_rect part, yard_field **out, bool *was_cached)
{
    yard_lru_item *item;
    yard_lru_lock(&cache->lru);
    yard_status status = yard_lru_acquire(&cache->lru, name, searcher->stop, &item);
    yard_field *field = (yard_field *)item;
    *was_cached = field && item->is_built;
    if (field && !*was_cached) {
        yard_lru_unlock(&cache->lru);
        field->cache = cache;
        field->format = query->format;
        field->part = part;
        pthread_mutex_init(&field->extending, NULL);
        status = solve(field, data, searcher, query);
        yard_lru_lock(&cache->lru);
        yard_lru_finish(&cache->lru, item, status);
    }
    yard_lru_trim_and_unlock(&cache->lru);
    *out = status == YARD_OK ? field : NULL;
    return status;
}

/* The wanted cells, if they are worth solving by themselves. Otherwise it is empty. */
static yard_rect part_to_solve(const yard_nav_grid *nav, const yard_field_query *query)
{
    enum { MIN_PARTS_IN_A_FLOOR = 4 };
    const yard_rect wanted = yard_rect_overlap(query->wanted, nav->bounds);
    if (query->format != YARD_FIELD_HEADING || query->goal.kind == YARD_GOAL_AWAY ||
        yard_rect_empty(wanted) || !yard_eikonal_can_narrow(nav) ||
        yard_rect_area(wanted) * MIN_PARTS_IN_A_FLOOR > yard_rect_area(nav->bounds))
        return (yard_rect){0};
    const yard_cell first =
        yard_nav_local(nav, (yard_absolute_cell){wanted.x, wanted.y, query->wanted_floor});
    return (yard_rect){first.x, first.y, wanted.width, wanted.height};
}

static bool is_known(yard_field_cache *cache, yard_hash name)
{
    yard_lru_lock(&cache->lru);
    const bool is_found = yard_index_find(&cache->lru.items, name) != NULL;
    yard_lru_unlock(&cache->lru);
    return is_found;
}

/* A field has at most one part in the cache, so any number of regions cost at most two solves. */
yard_status yard_field_open(yard_field_cache *cache, const yard_nav_data *data,
                            yard_searcher *searcher, const yard_field_query *query,
                            yard_field **out, bool *was_cached)
{
    const yard_hash name = yard_field_name(data, query);
    const yard_rect part = part_to_solve(data->grid, query);
    if (!yard_rect_empty(part) && !is_known(cache, name)) {
        const yard_status status =
            open_named(cache, data, searcher, query, yard_hash_extend(name, "part", sizeof "part"),
                       part, out, was_cached);
        if (status != YARD_OK ||
            yard_rect_area(yard_rect_overlap((*out)->part, part)) == yard_rect_area(part))
            return status;
        yard_field_close(*out);
    }
    return open_named(cache, data, searcher, query, name, (yard_rect){0}, out, was_cached);
}

void yard_field_close(yard_field *field)
{
    if (!field)
        return;
    yard_lru *lru = &field->cache->lru;
    yard_lru_lock(lru);
    yard_lru_unpin(lru, &field->item, true);
    yard_lru_trim_and_unlock(lru);
}

yard_field_cache *yard_field_cache_create(size_t budget_bytes)
{
    yard_field_cache *cache = calloc(1, sizeof *cache);
    if (!cache)
        return NULL;
    cache->lru = (yard_lru){
        .item_size = sizeof(yard_field), .release = release, .budget_bytes = budget_bytes};
    yard_lru_init(&cache->lru);
    return cache;
}

void yard_field_cache_set_budget(yard_field_cache *cache, size_t budget_bytes)
{
    yard_lru_set_budget(&cache->lru, budget_bytes);
}

bool yard_field_cache_evict(yard_field_cache *cache, size_t bytes)
{
    return yard_lru_evict(&cache->lru, bytes);
}

void yard_field_cache_destroy(yard_field_cache *cache)
{
    if (cache)
        yard_lru_destroy(&cache->lru);
    free(cache);
}

yard_field_stats yard_field_cache_read_stats(yard_field_cache *cache)
{
    yard_lru *lru = &cache->lru;
    yard_lru_lock(lru);
    yard_field_stats stats = {.bytes = yard_lru_bytes(lru),
                              .fields = lru->items.count,
                              .rebuilds = lru->ghosts.rebuilds,
                              .hits = lru->hits,
                              .solves = lru->builds,
                              .tiles_made = cache->tiles_made,
                              .tiles_reused = cache->tiles_reused};
    yard_lru_unlock(lru);
    return stats;
}
