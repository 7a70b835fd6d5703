/* Fields of headings against a plain solution of the same equations, on simulated maps. */
#include <math.h>
#include <stdlib.h>

#include "maps/kernels/wavefront.h"
#include "maps/search/upwind.h"
#include "tests/support/field_check.h"
#include "tests/support/must.h"
#include "tests/support/simulated.h"
#include "tests/support/unit.h"

static void read_around(const grid *map, const double *times, yard_absolute_cell cell,
                        double around[YARD_DIRECTIONS])
{
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
        const yard_absolute_cell next = cell_moved(cell, direction, 1);
        around[direction] =
            isinf(grid_step_cost(map, cell, next)) ? INFINITY : times[grid_index(map, next)];
    }
}

static double arrival(const double around[YARD_DIRECTIONS], double pace)
{
    double best = INFINITY;
    for (unsigned way = 0; way < YARD_DIRECTIONS; way += 2) {
        const double diagonal = fmin(around[way + 1], around[(way + 7) % YARD_DIRECTIONS]);
        const double gap = fmin(fmax(around[way] - diagonal, 0), yard_least_lag((uint32_t)pace));
        best = fmin(best, around[way] + floor(sqrt(pace * pace - gap * gap)));
    }
    return best;
}

/* Updates cells from a queue until none falls, with no tiles and no limit on times. */
static double *plain_times(const grid *map, yard_absolute_cell goal)
{
    const size_t area = grid_area(map);
    double *times = must_allocate(area, sizeof *times);
    size_t *queue = must_allocate(area, sizeof *queue);
    bool *is_queued = must_allocate(area, sizeof *is_queued);
    int cheapest = UINT8_MAX;
    for (size_t i = 0; i < area; i++) {
        times[i] = INFINITY;
        cheapest = map->terrain[i] ? yard_min(cheapest, map->terrain[i]) : cheapest;
    }
    const int scale = YARD_MAX_PLAIN_PACE / yard_max(cheapest, 1);
    times[queue[0] = grid_index(map, goal)] = 0;
    for (size_t first = 0, end = 1; area > 0 && first < end; first++) {
        is_queued[queue[first % area]] = false;
        const yard_absolute_cell from = grid_cell(map, queue[first % area]);
        for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
            const yard_absolute_cell cell = cell_moved(from, direction, 1);
            if (!grid_at(map, cell) || times[grid_index(map, cell)] <= times[grid_index(map, from)])
                continue;
            const size_t index = grid_index(map, cell);
            double around[YARD_DIRECTIONS];
            read_around(map, times, cell, around);
            const double time = arrival(around, scale * map->terrain[index]);
            if (time < times[index] && !is_queued[index])
                is_queued[queue[end++ % area] = index] = true;
            times[index] = fmin(times[index], time);
        }
    }
    free(is_queued);
    free(queue);
    return times;
}

static rig rig_in(yard_snapshot *world, bool is_portable)
{
    rig engine = rig_create(
        (yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES, .portable_kernels = is_portable});
    MUST(yard_nav_open(engine.cache, world, (yard_nav_spec){.depth = YARD_NAV_GRID_ONLY},
                       &engine.nav));
    return engine;
}

static rig rig_on(const grid *map, yard_grid layout, bool is_portable)
{
    yard_snapshot *world;
    MUST(yard_snapshot_create((yard_world_spec){map->bounds, layout, .terrain = map->terrain},
                              &world));
    const rig engine = rig_in(world, is_portable);
    yard_snapshot_release(world);
    return engine;
}

/* With a cache that keeps nothing, so that each region is solved by itself. */
static uint8_t *headings_of(rig *engine, yard_absolute_cell goal, yard_rect region)
{
    yard_field_cache *cache = yard_field_cache_create(0);
    uint8_t *cells = field_cells(
        cache, engine, &(yard_field_query){.goal.to = goal, .format = YARD_FIELD_HEADING}, region);
    yard_field_cache_destroy(cache);
    return cells;
}

static void check_regions(rig *engine, const grid *map, yard_absolute_cell goal,
                          const uint8_t *whole, rng *random)
{
    for (int i = 0; i < 6; i++) {
        const yard_absolute_cell corner = rng_cell(random, map->bounds);
        const yard_rect region = yard_rect_overlap(
            map->bounds, (yard_rect){corner.x, corner.y, rng_between(random, 1, 40),
                                     rng_between(random, 1, 40)});
        uint8_t *part = headings_of(engine, goal, region);
        for (int32_t y = 0; y < region.height; y++)
            assert_memory_equal(part + y * region.width,
                                whole +
                                    grid_index(map, (yard_absolute_cell){region.x, region.y + y}),
                                region.width);
        free(part);
    }
}

/* Returns the latest time. */
static double check_against_plain(const grid *map, yard_absolute_cell goal, rng *random)
{
    rig engine = rig_on(map, YARD_GRID_SQUARE, rng_percent(random, 25));
    uint8_t *headings = headings_of(&engine, goal, map->bounds);
    double *times = plain_times(map, goal);
    double latest = 0;
    for (size_t i = 0; i < grid_area(map); i++) {
        double around[YARD_DIRECTIONS];
        read_around(map, times, grid_cell(map, i), around);
        assert_int_equal(headings[i], isinf(times[i]) ? YARD_FIELD_NO_WAY
                                      : times[i] == 0
                                          ? YARD_HEADING_AT_GOAL
                                          : yard_upwind_heading(YARD_GRID_SQUARE, (yard_cell){0, 0},
                                                                times[i], around));
        latest = isinf(times[i]) ? latest : fmax(latest, times[i]);
    }
    check_regions(&engine, map, goal, headings, random);
    free(times);
    free(headings);
    rig_destroy(&engine);
    return latest;
}

static uint64_t seed_count(uint64_t usual)
{
    const char *asked = getenv("PATHYARD_SEEDS");
    return asked ? strtoull(asked, NULL, 10) : usual;
}

static void headings_are_those_of_the_plain_solution(NO_STATE)
{
    for (uint64_t seed = 0; seed < seed_count(2 * (uint64_t)LAND_COUNT); seed++) {
        rng random = {seed};
        yard_rect bounds = simulated_bounds(70, &random);
        bounds.width += 40;
        bounds.height += 40;
        grid map = simulated_map(seed % LAND_COUNT, bounds, &random);
        check_against_plain(&map, grid_random_free_cell(&map, &random), &random);
        grid_destroy(&map);
    }
}

static void times_go_on_past_31_bits(NO_STATE)
{
    for (uint64_t seed = 0; seed < seed_count(3); seed++) {
        rng random = {seed};
        grid map = grid_create((yard_rect){0, 0, 330, 100}, UINT8_MAX);
        for (int i = 0; i < 600; i++)
            grid_set(&map, rng_cell(&random, map.bounds), (uint8_t)rng_between(&random, 1, 254));
        for (int32_t y = 5; y < 100; y += 7)
            grid_fill(&map, (yard_rect){y % 2 * 4, y, 326, 1}, 0);
        const yard_absolute_cell goal = {rng_between(&random, 0, 329), 0};
        grid_set(&map, goal, 1);
        assert_true(check_against_plain(&map, goal, &random) > 2.0 * YARD_NEVER);
        grid_destroy(&map);
    }
}

/* Otherwise a region's headings could differ from the whole field's. */
static void an_earlier_neighbour_never_makes_an_arrival_later(NO_STATE)
{
    const uint32_t paces[] = {2049, 4095, 4096, 12288, 65535, 1044480, YARD_MAX_EXACT_PACE};
    for (size_t i = 0; i < COUNT_OF(paces); i++) {
        const uint32_t pace = paces[i];
        bool is_monotone = true;
        for (uint32_t time = 1; time < 2 * pace; time++) {
            is_monotone &=
                yard_square_arrival(time - 1, pace, pace) <=
                    yard_square_arrival(time, pace, pace) &&
                yard_square_arrival(pace, time - 1, pace) <=
                    yard_square_arrival(pace, time, pace) &&
                yard_hex_arrival(time - 1, pace, pace) <= yard_hex_arrival(time, pace, pace);
        }
        assert_true(is_monotone);
    }
}

static void hexes_agree_between_kernels_and_regions(NO_STATE)
{
    for (uint64_t seed = 0; seed < seed_count(LAND_COUNT); seed++) {
        rng random = {seed};
        grid map = simulated_map(seed % LAND_COUNT, (yard_rect){-3, 5, 130, 110}, &random);
        const yard_absolute_cell goal = grid_random_free_cell(&map, &random);
        uint8_t *headings[2];
        for (int is_portable = 0; is_portable < 2; is_portable++) {
            rig engine =
                rig_on(&map, YARD_GRID_ODD_R + rng_between(&(rng){seed}, 0, 3), is_portable);
            headings[is_portable] = headings_of(&engine, goal, map.bounds);
            if (!is_portable)
                check_regions(&engine, &map, goal, headings[0], &random);
            rig_destroy(&engine);
        }
        assert_memory_equal(headings[0], headings[1], grid_area(&map));
        free(headings[0]);
        free(headings[1]);
        grid_destroy(&map);
    }
}

/* Their rounding is not exact, so the kernels must also update cells in the same order. */
static void kernels_agree_on_the_highest_costs(NO_STATE)
{
    uint16_t costs[YARD_TERRAINS] = {0, 1};
    for (int terrain = 2; terrain < YARD_TERRAINS; terrain++)
        costs[terrain] = (uint16_t)(YARD_MAX_COST - 37 * (terrain - 2));
    yard_feature profile = yard_default_profile;
    profile.costs = costs;
    for (uint64_t seed = 0; seed < seed_count(LAND_COUNT); seed++) {
        rng random = {seed};
        grid map = grid_create((yard_rect){0, 0, 90, 70}, 2);
        for (int i = 0; i < 40 * (int)(seed % LAND_COUNT); i++)
            grid_set(&map, rng_cell(&random, map.bounds), (uint8_t)(i % 3 ? i : 0));
        const yard_absolute_cell goal = rng_cell(&random, map.bounds);
        grid_set(&map, goal, 1);
        const yard_grid layout = seed % 2 ? YARD_GRID_ODD_R + seed / 2 % 4 : YARD_GRID_SQUARE;
        yard_snapshot *world;
        MUST(yard_snapshot_create((yard_world_spec){map.bounds, layout, .terrain = map.terrain},
                                  &world));
        edit_world(&world, &(yard_change){.action = YARD_PLACE, .feature = &profile}, 1);
        uint8_t *headings[2];
        for (int is_portable = 0; is_portable < 2; is_portable++) {
            rig engine = rig_in(world, is_portable);
            headings[is_portable] = headings_of(&engine, goal, map.bounds);
            rig_destroy(&engine);
        }
        assert_memory_equal(headings[0], headings[1], grid_area(&map));
        free(headings[0]);
        free(headings[1]);
        yard_snapshot_release(world);
        grid_destroy(&map);
    }
}

static void on_open_hexes_headings_point_at_the_goal(NO_STATE)
{
    grid map = grid_create((yard_rect){0, 0, 150, 150}, 1);
    const yard_absolute_cell goal = {70, 81};
    for (yard_grid layout = YARD_GRID_ODD_R; layout < YARD_GRIDS; layout++) {
        rig engine = rig_on(&map, layout, false);
        uint8_t *headings = headings_of(&engine, goal, map.bounds);
        for (size_t i = 0; i < grid_area(&map); i++) {
            const yard_cell to = yard_grid_offset(layout, yard_coordinates(grid_cell(&map, i)),
                                                  yard_coordinates(goal));
            const bool is_turned = yard_grid_shifts_columns(layout);
            const double x = is_turned ? to.x * sqrt(3) / 2 : to.x + to.y / 2.0;
            const double y = is_turned ? to.y + to.x / 2.0 : to.y * sqrt(3) / 2;
            if (hypot(x, y) > 30 && hypot(x, y) < 55)
                assert_true(fabs(remainder(headings[i] * 1.5 - atan2(y, x) * 180 / M_PI, 360)) <=
                            3);
        }
        free(headings);
        rig_destroy(&engine);
    }
    grid_destroy(&map);
}

static void any_number_of_regions_take_two_solves(NO_STATE)
{
    grid map = grid_create((yard_rect){0, 0, 200, 200}, 1);
    rig engine = rig_on(&map, YARD_GRID_SQUARE, false);
    yard_field_cache *cache = yard_field_cache_create(RIG_BUDGET_BYTES);
    const yard_field_query query = {.goal.to = {9, 9}, .format = YARD_FIELD_HEADING};
    const yard_rect regions[] = {
        {40, 40, 20, 20}, {45, 45, 5, 15}, {45, 45, 5, 16}, {150, 0, 9, 9}, map.bounds};
    for (size_t i = 0; i < COUNT_OF(regions); i++) {
        free(field_cells(cache, &engine, &query, regions[i]));
        const yard_field_stats stats = yard_field_cache_read_stats(cache);
        assert_int_equal(stats.solves, i < 2 ? 1 : 2);
        assert_int_equal(stats.bytes < grid_area(&map), i < 2);
    }
    yard_field_cache_destroy(cache);
    rig_destroy(&engine);
    grid_destroy(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(headings_are_those_of_the_plain_solution),
        cmocka_unit_test(times_go_on_past_31_bits),
        cmocka_unit_test(an_earlier_neighbour_never_makes_an_arrival_later),
        cmocka_unit_test(hexes_agree_between_kernels_and_regions),
        cmocka_unit_test(kernels_agree_on_the_highest_costs),
        cmocka_unit_test(on_open_hexes_headings_point_at_the_goal),
        cmocka_unit_test(any_number_of_regions_take_two_solves),
    };
    narrow_for_thread_sanitizer();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
