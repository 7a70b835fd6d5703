/* Flow fields against plain Dijkstra, on simulated maps and edits. */
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "tests/support/field_check.h"
#include "tests/support/must.h"
#include "tests/support/reference.h"
#include "tests/support/simulated.h"
#include "tests/support/unit.h"

static const double rounding = 2e-6;

static double distance_to_goals(const yard_field_query *query, const grid *map,
                                yard_absolute_cell cell)
{
    double min = INFINITY;
    for (size_t i = 0; i < yard_goal_count(&query->goal); i++) {
        yard_absolute_cell goal = yard_goal_cell(&query->goal, i);
        if (yard_bounds_hold(map->bounds, goal))
            min = fmin(min, sqrt(pow(goal.x - cell.x, 2) + pow(goal.y - cell.y, 2)));
    }
    return min;
}

/* Lists the component of the first cell in `cells`, and marks it as seen. */
static size_t list_component(const grid *map, bool *seen, yard_absolute_cell *cells)
{
    size_t count = 1;
    seen[grid_index(map, cells[0])] = true;
    for (size_t i = 0; i < count; i++) {
        for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction += 2) {
            yard_absolute_cell next = cell_moved(cells[i], direction, 1);
            if (grid_at(map, next) && !seen[grid_index(map, next)]) {
                seen[grid_index(map, next)] = true;
                cells[count++] = next;
            }
        }
    }
    return count;
}

/* The cells that the protocol says a field ends at. NULL if there are none. */
static bool *true_goals(const grid *map, const yard_field_query *query)
{
    bool *goals = must_allocate(grid_area(map), sizeof *goals);
    bool *seen = must_allocate(grid_area(map), sizeof *seen);
    yard_absolute_cell *component = must_allocate(grid_area(map), sizeof *component);
    for (size_t first = 0; first < grid_area(map); first++) {
        component[0] = grid_cell(map, first);
        size_t count =
            map->terrain[first] && !seen[first] ? list_component(map, seen, component) : 0;
        double nearest = 1e9;
        for (size_t i = 0; i < count; i++)
            nearest = fmin(nearest, distance_to_goals(query, map, component[i]));
        double limit = query->partial ? fmax(query->goal.distance, nearest) : query->goal.distance;
        for (size_t i = 0; i < count; i++)
            goals[grid_index(map, component[i])] =
                distance_to_goals(query, map, component[i]) <= limit;
    }
    free(component);
    free(seen);
    if (memchr(goals, true, grid_area(map)))
        return goals;
    free(goals);
    return NULL;
}

typedef struct {
    yard_field_cache *cache;
    rig engine;
    grid map;
    reference *truth;
    rng random;
} trial;

/* Returns the whole field, after checking that crops and single cells agree with it. */
static uint8_t *checked_cells(trial *run, const yard_field_query *query)
{
    yard_rect bounds = run->map.bounds;
    size_t size = yard_field_cell_bytes(query->format);
    yard_absolute_cell corner = rng_cell(&run->random, bounds);
    if (rng_percent(&run->random, 50))
        corner = (yard_absolute_cell){corner.x - (corner.x - bounds.x) % 32,
                                      corner.y - (corner.y - bounds.y) % 32};
    yard_rect region = yard_rect_overlap(bounds, (yard_rect){corner.x, corner.y, 50, 37});
    uint8_t *crop = field_cells(run->cache, &run->engine, query, region);
    uint8_t *whole = field_cells(run->cache, &run->engine, query, bounds);
    yard_field *field;
    bool was_cached;
    MUST(yard_field_open(run->cache, run->engine.nav, run->engine.searcher, query, &field,
                         &was_cached));
    assert_true(was_cached);
    for (int32_t i = 0; i < region.width * region.height; i++) {
        yard_absolute_cell cell = {region.x + i % region.width, region.y + i / region.width};
        const uint8_t *stored = whole + grid_index(&run->map, cell) * size;
        assert_memory_equal(crop + (size_t)i * size, stored, size);
        float value = *stored;
        if (query->format == YARD_FIELD_COST)
            memcpy(&value, stored, size);
        double sampled;
        MUST(yard_field_read_cells(field, run->engine.nav, &cell, 1, &sampled, (yard_stop){0}));
        assert_true(sampled == value);
    }
    yard_field_close(field);
    free(crop);
    return whole;
}

static void check_directions_and_costs(trial *run, yard_field_query query)
{
    query.format = YARD_FIELD_DIRECTION;
    uint8_t *directions = checked_cells(run, &query);
    query.format = YARD_FIELD_COST;
    float *costs = (float *)checked_cells(run, &query);
    double *walked = follow_directions(&run->map, directions);
    for (size_t i = 0; i < grid_area(&run->map); i++) {
        double shortest = reference_cost_to(run->truth, grid_cell(&run->map, i));
        bool is_sound =
            walked[i] >= shortest * (1 - rounding) && costs[i] >= walked[i] * (1 - rounding) &&
            !isinf(costs[i]) == !isinf(shortest) && (walked[i] == 0) == (shortest == 0) &&
            (query.mode == YARD_MODE_FAST || costs[i] <= shortest * (1 + rounding));
        if (!is_sound)
            fail_msg("cell %zu, mode %d: shortest %f, walked %f, said %f", i, query.mode, shortest,
                     walked[i], costs[i]);
    }
    free(walked);
    free(costs);
    free(directions);
}

static void check_headings(trial *run, yard_field_query query)
{
    query.format = YARD_FIELD_HEADING;
    uint8_t *headings = checked_cells(run, &query);
    for (size_t i = 0; i < grid_area(&run->map); i++) {
        double shortest = reference_cost_to(run->truth, grid_cell(&run->map, i));
        assert_int_equal(headings[i] == YARD_FIELD_NO_WAY, isinf(shortest));
        assert_int_equal(headings[i] == YARD_HEADING_AT_GOAL, shortest == 0);
    }
    for (int unit = 0; unit < 20; unit++) {
        yard_absolute_cell cell = rng_cell(&run->random, run->map.bounds);
        yard_absolute_cell inside = rng_cell(&run->random, (yard_rect){1, 1, 99, 99});
        if (!isinf(reference_cost_to(run->truth, cell)))
            assert_false(isnan(follow_headings(&run->map, headings, cell.x + inside.x / 100.0,
                                               cell.y + inside.y / 100.0)));
    }
    free(headings);
}

static void check_query(trial *run, yard_field_query query)
{
    bool *goals = true_goals(&run->map, &query);
    if (!goals) {
        yard_field *field;
        bool was_cached;
        assert_in_range(yard_field_open(run->cache, run->engine.nav, run->engine.searcher, &query,
                                        &field, &was_cached),
                        YARD_OUT_OF_BOUNDS, YARD_GOAL_BLOCKED);
        return;
    }
    reference_dijkstra_from_all(run->truth, goals);
    for (query.mode = YARD_MODE_FAST; query.mode <= YARD_MODE_EXACT; query.mode++)
        check_directions_and_costs(run, query);
    query.mode = YARD_MODE_FAST;
    check_headings(run, query);
    free(goals);
}

static void fields_match_dijkstra_through_edits(NO_STATE)
{
    trial run = {.cache = yard_field_cache_create(RIG_BUDGET_BYTES),
                 .engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES})};
    for (uint64_t seed = 0; seed < 5 * (uint64_t)LAND_COUNT; seed++) {
        run.random = (rng){seed};
        yard_rect bounds = simulated_bounds(100, &run.random);
        if (seed >= LAND_COUNT)
            bounds = (yard_rect){bounds.x, bounds.y, bounds.width + 128, bounds.height + 96};
        grid first = simulated_map(seed % LAND_COUNT, bounds, &run.random);
        yard_snapshot *world = grid_to_snapshot(&first);
        yard_absolute_cell goals[3] = {grid_random_free_cell(&first, &run.random)};
        goals[1] = (yard_absolute_cell){bounds.x + 64, bounds.y + 32 * (int32_t)(seed % 3)};
        goals[2] = rng_cell(&run.random, bounds);
        yard_field_query query = {.goal.cells = goals,
                                  .goal.count = 1 + seed % 3,
                                  .partial = seed % 7 == 3,
                                  .goal.kind = YARD_GOAL_WITHIN,
                                  .goal.distance = seed % 5 == 1 ? 4.5 : 0};
        for (int edits = 0; edits < 2; edits++) {
            rig_show(&run.engine, world);
            run.map = grid_from_snapshot(world);
            run.truth = reference_create(&run.map);
            check_query(&run, query);
            reference_destroy(run.truth);
            grid_destroy(&run.map);
            simulate_edit(&world, &run.random);
        }
        yard_snapshot_release(world);
        grid_destroy(&first);
    }
    assert_true(yard_field_cache_read_stats(run.cache).tiles_made >
                1000); /* most were really fast */
    yard_field_cache_destroy(run.cache);
    rig_destroy(&run.engine);
}

static void on_open_ground_headings_point_at_the_goal(NO_STATE)
{
    grid map = grid_create((yard_rect){0, 0, 300, 200}, 1);
    rig engine = rig_create_for(&map);
    yard_field_cache *cache = yard_field_cache_create(0);
    yard_absolute_cell goal = {211, 77};
    uint8_t *headings =
        field_cells(cache, &engine,
                    &(yard_field_query){.goal.to = goal, .format = YARD_FIELD_HEADING}, map.bounds);
    for (size_t i = 1; i < grid_area(&map); i++) {
        yard_absolute_cell cell = grid_cell(&map, i);
        if (hypot(goal.x - cell.x, goal.y - cell.y) < 30 || cell.x == 0)
            continue;
        double bearing = atan2(goal.y - cell.y, goal.x - cell.x) * 180 / M_PI;
        assert_true(fabs(remainder(headings[i] * 1.5 - bearing, 360)) <= 4);
        assert_true(fabs(remainder(headings[i] - headings[i - 1], YARD_HEADINGS)) <= 3);
    }
    free(headings);
    yard_field_cache_destroy(cache);
    rig_destroy(&engine);
    grid_destroy(&map);
}

static void distances_past_a_mark_are_still_right(NO_STATE)
{
    trial run = {.cache = yard_field_cache_create(RIG_BUDGET_BYTES),
                 .map = grid_create((yard_rect){0, 0, 300, 201}, UINT8_MAX)};
    for (int32_t y = 1; y < 201; y += 2)
        grid_fill(&run.map, (yard_rect){y % 4 == 1 ? 0 : 1, y, 299, 1}, 0);
    run.engine = rig_create_for(&run.map);
    run.truth = reference_create(&run.map);
    check_query(&run, (yard_field_query){.goal.to = {0, 0}});
    reference_destroy(run.truth);
    yard_field_cache_destroy(run.cache);
    rig_destroy(&run.engine);
    grid_destroy(&run.map);
}

static void a_small_edit_reuses_tiles_and_equals_a_cold_portable_field(NO_STATE)
{
    rng random = {4};
    grid map = simulated_map(LAND_ROADS, (yard_rect){0, 0, 320, 320}, &random);
    grid_set(&map, (yard_absolute_cell){20, 20}, 1);
    yard_field_query query = {.goal.to = {20, 20}};
    yard_field_cache *caches[2] = {yard_field_cache_create(RIG_BUDGET_BYTES),
                                   yard_field_cache_create(0)};
    rig engines[2] = {rig_create_for(&map),
                      rig_create((yard_cache_options){.portable_kernels = true})};
    free(field_cells(caches[0], &engines[0], &query, map.bounds));

    grid_fill(&map, (yard_rect){270, 270, 8, 8}, 0);
    yard_snapshot *edited = grid_to_snapshot(&map);
    uint8_t *cells[2];
    for (int i = 0; i < 2; i++) {
        rig_show(&engines[i], edited);
        cells[i] = field_cells(caches[i], &engines[i], &query, map.bounds);
    }
    assert_memory_equal(cells[0], cells[1], grid_area(&map));
    assert_in_range(yard_field_cache_read_stats(caches[0]).tiles_made, 101, 110);
    assert_int_equal(yard_field_cache_read_stats(caches[1]).bytes, 0);
    query.format = YARD_FIELD_COST;
    for (int i = 0; i < 2; i++) {
        free(cells[i]);
        cells[i] = field_cells(caches[i], &engines[i], &query, map.bounds);
    }
    assert_memory_equal(cells[0], cells[1], grid_area(&map) * sizeof(float));
    for (int i = 0; i < 2; i++) {
        free(cells[i]);
        yard_field_cache_destroy(caches[i]);
        rig_destroy(&engines[i]);
    }
    yard_snapshot_release(edited);
    grid_destroy(&map);
}

typedef struct {
    const trial *run;
    uint8_t *cells;
    pthread_t thread;
} asker;

static void *ask(void *argument)
{
    asker *self = argument;
    rig engine = {.nav = self->run->engine.nav, .searcher = yard_searcher_create()};
    yard_field_query query = {.goal.to = {0, 0}};
    self->cells = field_cells(self->run->cache, &engine, &query, self->run->map.bounds);
    yard_searcher_destroy(engine.searcher);
    return NULL;
}

static void many_threads_solve_a_field_once(NO_STATE)
{
    trial run = {.cache = yard_field_cache_create(RIG_BUDGET_BYTES)};
    run.map = simulated_map(LAND_MAZE, (yard_rect){0, 0, 250, 250}, &run.random);
    run.engine = rig_create_for(&run.map);
    asker askers[8];
    for (size_t i = 0; i < COUNT_OF(askers); i++) {
        askers[i].run = &run;
        assert_int_equal(pthread_create(&askers[i].thread, NULL, ask, &askers[i]), 0);
    }
    for (size_t i = 0; i < COUNT_OF(askers); i++) {
        pthread_join(askers[i].thread, NULL);
        assert_memory_equal(askers[i].cells, askers[0].cells, grid_area(&run.map));
    }
    assert_int_equal(yard_field_cache_read_stats(run.cache).solves, 1);
    for (size_t i = 0; i < COUNT_OF(askers); i++)
        free(askers[i].cells);
    yard_field_cache_destroy(run.cache);
    rig_destroy(&run.engine);
    grid_destroy(&run.map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_match_dijkstra_through_edits),
        cmocka_unit_test(on_open_ground_headings_point_at_the_goal),
        cmocka_unit_test(distances_past_a_mark_are_still_right),
        cmocka_unit_test(a_small_edit_reuses_tiles_and_equals_a_cold_portable_field),
        cmocka_unit_test(many_threads_solve_a_field_once),
    };
    narrow_for_thread_sanitizer();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
