#include "tests/support/excess.h"

#include <math.h>
#include <stdlib.h>

#include "maps/base/heap.h"
#include "maps/cache/nav_data_internal.h"
#include "maps/hierarchy/detours.h"
#include "maps/nav/fixed_cost.h"
#include "maps/query/path/matrix.h"
#include "tests/support/field_check.h"
#include "tests/support/must.h"

typedef struct {
    rig *engine;
    const yard_nav_grid *nav;
    grid shape; /* only its bounds, for numbering cells */
    yard_absolute_cell *goals;
    size_t goal_count;
    int64_t *shortest; /* from each cell; INT64_MAX if there is no path */
    excess *found;
} trial;

const char *answer_name(answer_kind kind)
{
    static const char *const names[ANSWER_KINDS] = {"`path`", "`output: cost`", "`matrix`",
                                                    "Field of costs", "Following directions"};
    return names[kind];
}

void excess_add(excess *found, double share)
{
    found->worst = fmax(found->worst, share);
    found->sum += share;
    found->count++;
    found->bins[(size_t)fmin(share * EXCESS_BINS, EXCESS_BINS - 1)]++;
}

void excess_merge(excess *into, const excess *other)
{
    into->sum += other->sum;
    into->worst = fmax(into->worst, other->worst);
    into->count += other->count;
    for (size_t bin = 0; bin < EXCESS_BINS; bin++)
        into->bins[bin] += other->bins[bin];
}

double excess_mean(const excess *found)
{
    return found->count ? found->sum / (double)found->count : 0;
}

double excess_p99(const excess *found)
{
    uint64_t below = 0;
    size_t bin = 0;
    while (100 * below < 99 * found->count)
        below += found->bins[bin++];
    return (double)bin / EXCESS_BINS;
}

/* Returns the excess. */
static double record(const trial *work, answer_kind kind, size_t cell, double cost, bool is_sample)
{
    const double float_error = 1e-6;
    int64_t fixed = work->shortest[cell];
    double min = fixed == INT64_MAX ? INFINITY : yard_fixed_to_real((yard_fixed_cost){fixed});
    if (!(cost >= min * (1 - float_error)) || isinf(cost) != isinf(min))
        die("%s from cell %zu: %f, where the shortest is %f", answer_name(kind), cell, cost, min);
    if (fixed == INT64_MAX || fixed == 0)
        return 0;
    double share = fmax(0, cost / min - 1);
    excess *found = &work->found[kind];
    found->worst = fmax(found->worst, share);
    if (is_sample)
        excess_add(found, share);
    return share;
}

/* Of a step or a link; 0 if neither joins the cells. */
static int64_t leg_cost(const yard_nav_grid *nav, yard_absolute_cell from, yard_absolute_cell to)
{
    int64_t fixed = 0;
    if (abs(to.x - from.x) <= 1 && abs(to.y - from.y) <= 1 && !cell_equal(from, to)) {
        unsigned direction = yard_direction_of((yard_cell){to.x - from.x, to.y - from.y});
        fixed = yard_step_cost_sum(nav, yard_coordinates(from), direction);
        if (fixed && yard_nav_charges_entry(nav))
            fixed = 2 * (int64_t)yard_nav_cost(nav, yard_coordinates(to));
        fixed *= yard_fixed_cost_weight(yard_nav_is_hex(nav), direction);
    }
    for (const yard_link_edge *edge = nav->link_edges.items;
         edge < nav->link_edges.items + nav->link_edges.count; edge++)
        if (cell_equal(as_absolute(edge->from), from) && cell_equal(as_absolute(edge->to), to) &&
            (!fixed || yard_link_edge_fixed_cost(edge) < fixed))
            fixed = yard_link_edge_fixed_cost(edge);
    return fixed;
}

static void lower(trial *work, yard_heap *queue, yard_absolute_cell cell, int64_t fixed)
{
    size_t index = grid_index(&work->shape, cell);
    if (fixed >= work->shortest[index])
        return;
    work->shortest[index] = fixed;
    if (!yard_heap_push(queue, (yard_heap_item){(uint64_t)fixed, index}))
        die("out of memory");
}

static void find_shortest(trial *work)
{
    const yard_nav_grid *nav = work->nav;
    yard_heap queue = {0};
    for (size_t i = 0; i < grid_area(&work->shape); i++)
        work->shortest[i] = INT64_MAX;
    for (size_t i = 0; i < work->goal_count; i++)
        lower(work, &queue, work->goals[i], 0);
    while (queue.count > 0) {
        yard_heap_item next = yard_heap_pop(&queue);
        int64_t fixed = (int64_t)next.key;
        if (fixed != work->shortest[next.tie])
            continue;
        yard_absolute_cell at = grid_cell(&work->shape, next.tie);
        for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
            yard_absolute_cell from = cell_moved(at, direction, 1);
            if (yard_step_cost_sum(nav, yard_coordinates(at), direction))
                lower(work, &queue, from, fixed + leg_cost(nav, from, at));
        }
        for (uint32_t i = 0; i < nav->link_edges.count; i++)
            if (cell_equal(as_absolute(nav->link_edges.items[i].to), at))
                lower(work, &queue, as_absolute(nav->link_edges.items[i].from),
                      fixed + yard_link_edge_fixed_cost(&nav->link_edges.items[i]));
    }
    free(queue.items);
}

static void measure_matrix(const trial *work, yard_absolute_cell from, bool is_sample)
{
    yard_searcher *searcher = work->engine->searcher;
    yard_targets *targets;
    double *costs = must_allocate(work->goal_count, sizeof *costs);
    MUST(yard_targets_create(work->engine->nav, searcher, YARD_MODE_FAST, false, work->goals,
                             work->goal_count, &targets));
    MUST(yard_targets_measure(targets, searcher, from, costs));
    for (size_t i = 1; i < work->goal_count; i++)
        costs[0] = fmin(costs[0], costs[i]);
    record(work, ANSWER_MATRIX, grid_index(&work->shape, from), costs[0], is_sample);
    yard_targets_destroy(targets);
    free(costs);
}

static yard_path_query query_from(const trial *work, yard_absolute_cell from)
{
    return (yard_path_query){from, .goal.to = work->goals[0], .output = YARD_OUTPUT_CELLS,
                             .goal.cells = work->goal_count > 1 ? work->goals : NULL,
                             .goal.count = work->goal_count > 1 ? work->goal_count : 0};
}

/* Not a number if the path is illegal. */
static double walked_cost(const trial *work, yard_path_query query)
{
    yard_path path = rig_path(work->engine, query);
    double cost =
        work->shortest[grid_index(&work->shape, path.points[path.point_count - 1])] ? NAN : 0;
    for (size_t i = 1; i < path.point_count; i++) {
        int64_t fixed = leg_cost(work->nav, path.points[i - 1], path.points[i]);
        cost += fixed ? yard_fixed_to_real((yard_fixed_cost){fixed}) : NAN;
    }
    return cost;
}

static void measure_trip(const trial *work, yard_absolute_cell from, bool is_sample)
{
    size_t cell = grid_index(&work->shape, from);
    if (work->shortest[cell] == INT64_MAX)
        return;
    yard_path_query query = query_from(work, from);
    record(work, ANSWER_PATH, cell, walked_cost(work, query), is_sample);
    /* With a margin, these two are the cost of that path without the margin's charge. */
    if (yard_nav_has_wall_margin(work->nav))
        return;
    query.output = YARD_OUTPUT_COST;
    record(work, ANSWER_COST, cell, rig_path(work->engine, query).cost, is_sample);
    measure_matrix(work, from, is_sample);
}

static yard_absolute_cell next_cell(const trial *work, const yard_field *field,
                                    yard_absolute_cell at, uint8_t way)
{
    yard_field_link link;
    for (size_t i = 0;
         way == YARD_DIRECTION_TAKE_LINK && yard_field_link_at(field, work->engine->nav, i, &link);
         i++)
        if (cell_equal(link.from, at))
            return link.to;
    return way < YARD_DIRECTIONS ? cell_moved(at, way, 1) : at;
}

typedef struct {
    const trial *work;
    const yard_field *field;
} followed_field;

static double step_on_nav(const void *context, yard_absolute_cell from, uint8_t way,
                          yard_absolute_cell *to)
{
    const followed_field *followed = context;
    *to = next_cell(followed->work, followed->field, from, way);
    int64_t fixed = leg_cost(followed->work->nav, from, *to);
    return fixed ? yard_fixed_to_real((yard_fixed_cost){fixed}) : INFINITY;
}

static void measure_field(const trial *work, answer_kind kind)
{
    size_t area = grid_area(&work->shape);
    yard_field_query query = {.goal = {.cells = work->goals, .count = work->goal_count},
                              .format = kind == ANSWER_FIELD_COST ? YARD_FIELD_COST
                                                                  : YARD_FIELD_DIRECTION};
    yard_field_cache *cache = yard_field_cache_create(RIG_BUDGET_BYTES);
    float *values = must_allocate(area, sizeof *values);
    double *costs = must_allocate(area, sizeof *costs);
    yard_field *field;
    bool was_cached;
    MUST(yard_field_open(cache, work->engine->nav, work->engine->searcher, &query, &field,
                         &was_cached));
    MUST(yard_field_read_region(field, work->engine->nav, work->shape.bounds, 0, (uint8_t *)values,
                                (yard_stop){0}));
    if (kind == ANSWER_FIELD_WALK)
        follow_directions_by(step_on_nav, &(followed_field){work, field}, &work->shape,
                             (const uint8_t *)values, costs);
    size_t worst_cell = 0;
    double worst = 0;
    for (size_t i = 0; i < area; i++) {
        double share =
            record(work, kind, i, kind == ANSWER_FIELD_COST ? values[i] : costs[i], true);
        worst_cell = share > worst ? i : worst_cell;
        worst = fmax(worst, share);
    }
    measure_trip(work, grid_cell(&work->shape, worst_cell), false);
    yard_field_close(field);
    yard_field_cache_destroy(cache);
    free(costs);
    free(values);
}

/* A free cell: half of the time beside a tile's border, and half of the time the cheapest of many.
 */
static yard_absolute_cell draw_goal(const yard_nav_grid *nav, rng *random)
{
    bool is_beside_border = rng_percent(random, 50);
    yard_absolute_cell best = {0, 0};
    uint32_t min = UINT32_MAX;
    for (int left = rng_percent(random, 50) ? 40 : 1; left > 0 || min == UINT32_MAX; left--) {
        yard_absolute_cell cell = rng_cell(random, nav->bounds);
        if (is_beside_border)
            cell.x = yard_max(0, cell.x / YARD_TILE * YARD_TILE - rng_between(random, 0, 2));
        uint32_t cost = yard_nav_cost(nav, yard_coordinates(cell));
        if (cost && cost < min) {
            min = cost;
            best = cell;
        }
    }
    return best;
}

/* Portals cost most on trips that are just too long to be searched, and start beside a border. */
static void probe_long_trips(const trial *work, int count, rng *random)
{
    yard_path_query query = {.goal.to = work->goals[0], .output = YARD_OUTPUT_COST};
    yard_absolute_cell worst_start = query.goal.to;
    double worst = 0;
    for (int i = 0; i < count; i++) {
        int32_t reach = YARD_NEAR_TILES * YARD_TILE + rng_between(random, 0, YARD_TILE);
        yard_absolute_cell from =
            cell_moved(query.goal.to, 2 * (unsigned)rng_between(random, 0, 3), reach);
        from = rng_cell(
            random, yard_rect_grown(yard_rect_of(yard_coordinates(from)), i % 2 ? 4 : YARD_TILE));
        int32_t *across =
            abs(from.x - query.goal.to.x) > abs(from.y - query.goal.to.y) ? &from.x : &from.y;
        *across = *across / YARD_TILE * YARD_TILE + rng_between(random, -2, 2);
        if (yard_nav_grid_reach(work->nav, from, query.goal.to) != YARD_OK)
            continue;
        query.from = from;
        double share = record(work, ANSWER_COST, grid_index(&work->shape, from),
                              rig_path(work->engine, query).cost, false);
        worst_start = share > worst ? from : worst_start;
        worst = fmax(worst, share);
    }
    measure_trip(work, worst_start, false);
}

static trial begin_trial(rig *engine, size_t goal_count, rng *random)
{
    const yard_nav_grid *nav = engine->nav->grid;
    trial work = {engine, nav, {.bounds = nav->bounds}, .goal_count = goal_count};
    work.goals = must_allocate(goal_count, sizeof *work.goals);
    work.shortest = must_allocate(grid_area(&work.shape), sizeof *work.shortest);
    for (size_t i = 0; i < goal_count; i++)
        work.goals[i] = draw_goal(nav, random);
    find_shortest(&work);
    return work;
}

static void end_trial(trial *work)
{
    free(work->shortest);
    free(work->goals);
}

static yard_absolute_cell draw_start(const trial *work, int trip, rng *random)
{
    static const int32_t reaches[] = {12, 160, YARD_MAX_SIDE};
    yard_rect around =
        yard_rect_grown(yard_rect_of(yard_coordinates(work->goals[0])), reaches[trip % 3]);
    return rng_cell(random, yard_rect_overlap(around, work->nav->bounds));
}

void excess_measure(rig *engine, size_t goal_count, int trips, rng *random,
                    excess found[ANSWER_KINDS])
{
    trial work = begin_trial(engine, goal_count, random);
    work.found = found;
    measure_field(&work, ANSWER_FIELD_COST);
    measure_field(&work, ANSWER_FIELD_WALK);
    for (int trip = 0; trip < trips; trip++)
        measure_trip(&work, draw_start(&work, trip, random), true);
    if (goal_count == 1 && !yard_nav_has_wall_margin(work.nav))
        probe_long_trips(&work, 4 * trips, random);
    end_trial(&work);
}

void excess_check_exact(rig *engine, size_t goal_count, int trips, rng *random)
{
    const double promised_error = 2e-6;
    trial work = begin_trial(engine, goal_count, random);
    for (int trip = 0; trip < trips; trip++) {
        yard_path_query query = query_from(&work, draw_start(&work, trip, random));
        query.mode = YARD_MODE_EXACT;
        const int64_t fixed = work.shortest[grid_index(&work.shape, query.from)];
        if (fixed == INT64_MAX)
            continue;
        const double min = yard_fixed_to_real((yard_fixed_cost){fixed});
        const double cost = walked_cost(&work, query);
        if (!(fabs(cost - min) <= min * promised_error))
            die("`exact` from [%d, %d]: %f, where the shortest is %f", query.from.x, query.from.y,
                cost, min);
    }
    end_trial(&work);
}
