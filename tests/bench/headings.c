/* Fields of headings in one process: their time beside a heap Dijkstra's, and their accuracy. */
#include <math.h>
#include <stdlib.h>

#include "tests/bench/bench.h"
#include "tests/support/field_check.h"
#include "tests/support/reference.h"
#include "tests/support/simulated.h"

enum { GOALS = 4, REGIONS = 5, UNITS = 60, SIDE = 64 };

typedef struct {
    const grid *map;
    bool is_hex, is_even;
    rig engine;
    yard_field_cache *cache;
    reference *truth;
    rng random;
    double dijkstra, whole, regions, slowest_region; /* seconds */
    double errors[GOALS * UNITS], costs[GOALS * UNITS];
    size_t error_count, cost_count;
} survey;

static uint8_t *timed_cells(survey *run, yard_absolute_cell goal, yard_rect region, double *seconds)
{
    const yard_field_query query = {.goal.to = goal, .format = YARD_FIELD_HEADING};
    *seconds -= cpu_now();
    uint8_t *cells = field_cells(run->cache, &run->engine, &query, region);
    *seconds += cpu_now();
    return cells;
}

/* In degrees, from the first leg of the shortest way in the plane. Beside a corner that turns
 * within one cell, so only legs of some length count. */
static void add_error(survey *run, yard_absolute_cell from, yard_absolute_cell goal,
                      uint8_t heading)
{
    enum { SHORTEST_LEG = 4 };
    const yard_path path =
        rig_path(&run->engine,
                 (yard_path_query){.from = from, .goal.to = goal, .mode = YARD_MODE_ANY_ANGLE});
    const double across = path.plane_points[1].x - path.plane_points[0].x;
    const double down = path.plane_points[1].y - path.plane_points[0].y;
    if (hypot(across, down) >= SHORTEST_LEG)
        run->errors[run->error_count++] = fabs(
            remainder(heading * 360.0 / YARD_HEADINGS - atan2(down, across) * 180 / M_PI, 360));
}

static void add_goal(survey *run)
{
    const grid *map = run->map;
    const yard_absolute_cell goal = grid_random_free_cell(map, &run->random);
    run->dijkstra -= cpu_now();
    reference_dijkstra(run->truth, goal);
    run->dijkstra += cpu_now();
    uint8_t *headings = timed_cells(run, goal, map->bounds, &run->whole);
    for (int i = 0; i < REGIONS; i++) {
        const yard_absolute_cell at = grid_random_free_cell(map, &run->random);
        const yard_rect region = {at.x - SIDE / 2, at.y - SIDE / 2, SIDE, SIDE};
        double seconds = 0;
        free(timed_cells(run, goal, yard_rect_overlap(region, map->bounds), &seconds));
        run->regions += seconds / REGIONS;
        run->slowest_region = fmax(run->slowest_region, seconds);
    }
    for (int i = 0; !run->is_hex && i < UNITS; i++) {
        const yard_absolute_cell at = grid_random_free_cell(map, &run->random);
        const double shortest = reference_cost_to(run->truth, at);
        if (isinf(shortest) || shortest == 0)
            continue;
        const double cost = follow_headings(map, headings, at.x + 0.5, at.y + 0.5);
        if (isnan(cost))
            die("a unit from [%d,%d] did not arrive", at.x, at.y);
        run->costs[run->cost_count++] = 100 * (cost / shortest - 1);
        if (run->is_even)
            add_error(run, at, goal, headings[grid_index(map, at)]);
    }
    free(headings);
}

static void print_spread(double *values, size_t count, double share)
{
    if (count == 0)
        printf(" – | – |");
    else
        printf(" %.1f | %.1f |", quantile(values, count, 0.5), quantile(values, count, share));
}

static void report(const char *name, const grid *map, bool is_even, bool is_hex)
{
    survey run = {map, is_hex, is_even, .cache = yard_field_cache_create(0), .random = {1}};
    run.engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
    run.truth = is_hex ? reference_create_hex(map) : reference_create(map);
    yard_snapshot *world;
    MUST(yard_snapshot_create((yard_world_spec){map->bounds,
                                                is_hex ? YARD_GRID_ODD_R : YARD_GRID_SQUARE,
                                                .terrain = map->terrain},
                              &world));
    rig_show_for(&run.engine, world, is_even && !is_hex ? YARD_MODE_ANY_ANGLE : YARD_MODE_EXACT);
    /* The first solve allocates the scratch. */
    free(timed_cells(&run, grid_random_free_cell(map, &run.random), map->bounds, &(double){0}));
    for (int i = 0; i < GOALS; i++)
        add_goal(&run);
    printf("| %s%s | %.1f | %.2f | %.1f | %.2f | %.0f | %.2f |", name, is_hex ? ", hexes" : "",
           run.dijkstra / GOALS * 1e3, run.whole / GOALS * 1e3, run.dijkstra / run.whole,
           run.regions / GOALS * 1e3, run.dijkstra / run.regions, run.slowest_region * 1e3);
    print_spread(run.errors, run.error_count, 0.9);
    print_spread(run.costs, run.cost_count, 0.99);
    putchar('\n');
    reference_destroy(run.truth);
    yard_field_cache_destroy(run.cache);
    rig_destroy(&run.engine);
    yard_snapshot_release(world);
}

void bench_headings(const char *path)
{
    puts("| Map | Heap Dijkstra, ms | Whole, ms | Dijkstra / it | 64 x 64, ms | Dijkstra / it | "
         "Slowest, ms | Angle error: p50, ° | p90 | Cost over the grid's shortest: p50, % | p99 |\n"
         "|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
    glob_t files = scenario_files(path, "*.map.scen");
    for (size_t file = 0; file < files.gl_pathc; file++) {
        scenario loaded = scenario_read(files.gl_pathv[file]);
        report(loaded.name, &loaded.map, true, false);
        scenario_destroy(&loaded);
    }
    globfree(&files);
    static const land kinds[] = {LAND_OPEN, LAND_ROADS, LAND_RANDOM_COSTS, LAND_BIOMES};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        grid map = simulated_map(kinds[i], (yard_rect){0, 0, 512, 512}, &(rng){1});
        for (int is_hex = 0; is_hex < 2; is_hex++)
            report(land_name(kinds[i]), &map, land_is_uniform(kinds[i]), is_hex);
        grid_destroy(&map);
    }
}
