/* Areas as goals, sight and bias, each beside the plain goals that it is most like. */
#include <stdlib.h>

#include "tests/bench/bench.h"
#include "tests/support/field_check.h"
#include "tests/support/simulated.h"

enum { SIDE = 1024, MIDDLE = SIDE / 2, HALL = 10, PROVINCE = 600, TRIPS = 30, FIELDS = 3 };

typedef struct {
    const char *name;
    yard_goal goal;
} kind;

static void add_area(yard_snapshot **world, const char *name, yard_rect rect)
{
    const yard_feature area = {.traits = {.kind = YARD_AREA, .area.blocks = true}, .name = name};
    const yard_change change = {{.rect = rect}, .action = YARD_PLACE, .feature = &area};
    yard_snapshot *edited;
    MUST(yard_snapshot_edit(*world, &change, 1, &edited, NULL));
    yard_snapshot_release(*world);
    *world = edited;
}

static double path_seconds(rig *engine, const grid *map, yard_goal goal, yard_mode mode)
{
    rng random = {1};
    double start = cpu_now();
    for (int found = 0; found < TRIPS;) {
        const yard_path_query query = {grid_random_free_cell(map, &random), goal, .mode = mode};
        yard_path path;
        found += yard_path_find(engine->nav, engine->searcher, &query, &path) != YARD_START_BLOCKED;
    }
    return (cpu_now() - start) / TRIPS;
}

static double field_seconds(rig *engine, const grid *map, yard_goal goal)
{
    double seconds[FIELDS];
    for (int i = 0; i < FIELDS; i++) {
        yard_field_cache *cache = yard_field_cache_create(0);
        double start = cpu_now();
        free(field_cells(cache, engine, &(yard_field_query){.goal = goal}, map->bounds));
        seconds[i] = cpu_now() - start;
        yard_field_cache_destroy(cache);
    }
    return quantile(seconds, FIELDS, 0.5);
}

static void measure(const grid *map, yard_snapshot *world, const kind *kinds, size_t count)
{
    rig engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
    rig_show(&engine, world);
    for (const kind *next = kinds; next < kinds + count; next++) {
        double fast = path_seconds(&engine, map, next->goal, YARD_MODE_FAST);
        double exact = path_seconds(&engine, map, next->goal, YARD_MODE_EXACT);
        printf("| %s | %.0f | %.0f | %.1f |\n", next->name, fast * 1e6, exact * 1e6,
               field_seconds(&engine, map, next->goal) * 1e3);
    }
    rig_destroy(&engine);
}

static yard_goal ranged(yard_goal goal, double distance, bool needs_sight)
{
    goal.kind = YARD_GOAL_WITHIN;
    goal.distance = distance;
    goal.needs_sight = needs_sight;
    return goal;
}

static void measure_land(land terrain, rng *random)
{
    static yard_absolute_cell cells[YARD_MAX_GOALS];
    static double bias[YARD_MAX_GOALS];
    yard_absolute_cell ring[4 * (HALL + 1)];
    grid map = simulated_map(terrain, (yard_rect){0, 0, SIDE, SIDE}, random);
    const yard_rect around = {MIDDLE - 1, MIDDLE - 1, HALL + 2, HALL + 2};
    grid_fill(&map, around, 1);
    for (int i = 0, count = 0; i < around.width * around.height; i++) {
        yard_cell at = {around.x + i % around.width, around.y + i / around.width};
        if (!yard_rect_holds(yard_rect_grown(around, -1), at))
            ring[count++] = (yard_absolute_cell){at.x, at.y};
    }
    for (size_t i = 0; i < YARD_MAX_GOALS; i++) {
        cells[i] = grid_random_free_cell(&map, random);
        bias[i] = rng_between(random, 0, 200);
    }
    yard_snapshot *world = grid_to_snapshot(&map);
    add_area(&world, "hall", yard_rect_grown(around, -1));
    const yard_goal hall = {.area = yard_snapshot_area(world, "hall")};
    const yard_goal one = {.to = ring[0]};
    const yard_goal few = {.cells = cells, .count = 20};
    const kind kinds[] = {
        {"The 44 cells around a building", {.cells = ring, .count = COUNT_OF(ring)}},
        {"That building, as an area", hall},
        {"Within 50 of it", ranged(hall, 50, false)},
        {"And in sight", ranged(hall, 50, true)},
        {"Within 50 of a cell", ranged(one, 50, false)},
        {"And in sight", ranged(one, 50, true)},
        {"In sight at any range", ranged(one, 2 * SIDE, true)},
        {"20 cells", few},
        {"With a bias", {.cells = cells, .count = few.count, .bias = bias}},
        {"Within 50 of those", ranged(few, 50, false)},
        {"And in sight", ranged(few, 50, true)},
        {"10,000 cells", {.cells = cells, .count = YARD_MAX_GOALS}},
        {"With a bias", {.cells = cells, .count = YARD_MAX_GOALS, .bias = bias}},
    };
    printf("| %s | Fast path, µs | Exact path, µs | Whole fast field, ms |\n|---|---|---|---|\n",
           land_name(terrain));
    measure(&map, world, kinds, COUNT_OF(kinds));

    add_area(&world, "province", (yard_rect){0, 200, PROVINCE, PROVINCE});
    const yard_goal province = {.area = yard_snapshot_area(world, "province")};
    const kind large[] = {{"An area of 600 × 600", province},
                          {"Within 50 of it", ranged(province, 50, false)}};
    measure(&map, world, large, COUNT_OF(large));
    putchar('\n');
    yard_snapshot_release(world);
    grid_destroy(&map);
}

void bench_goals(const char *seed)
{
    rng random = {strtoull(seed, NULL, 10)};
    measure_land(LAND_OPEN, &random);
    measure_land(LAND_ROOMS, &random);
    measure_land(LAND_BIOMES, &random);
}
