/* Exact and any-angle paths, in the engine alone. */
#include <stdlib.h>

#include "tests/bench/bench.h"
#include "tests/bench/trips.h"
#include "tests/support/disc.h"
#include "tests/support/plane.h"
#include "tests/support/reference.h"
#include "tests/support/rig.h"
#include "tests/support/simulated.h"
#include "tests/support/turning.h"

enum { SAMPLED_QUERIES = 200, ROUNDS = 3, EDITS = 300 };

static rig roomy_rig(void)
{
    return rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
}

static double query_seconds(rig *engine, const scenario *loaded, yard_path_query query,
                            size_t stride)
{
    double seconds[ROUNDS];
    for (size_t round = 0; round < ROUNDS; round++) {
        size_t count = 0;
        double began = cpu_now();
        for (size_t i = 0; i < loaded->step_count; i += stride, count++) {
            yard_path path;
            query.from = loaded->steps[i].from;
            query.goal.to = loaded->steps[i].to;
            if (yard_path_find(engine->nav, engine->searcher, &query, &path) >= YARD_STOPPED)
                die("a search failed");
        }
        seconds[round] = (cpu_now() - began) / (double)count;
    }
    return quantile(seconds, ROUNDS, 0.5);
}

static void build_wall(yard_snapshot **world, const grid *map, rng *random)
{
    yard_absolute_cell corner = grid_random_free_cell(map, random);
    edit_world(world, &(yard_change){.shape.rect = {corner.x, corner.y, 8, 8}}, 1);
}

/* The jump tables alone: the navigation grid under them is made first. */
static double jump_seconds(rig *engine, yard_snapshot *world)
{
    yard_nav_data *grid_only;
    MUST(yard_nav_open(engine->cache, world, (yard_nav_spec){.depth = YARD_NAV_GRID_ONLY},
                       &grid_only));
    double began = cpu_now();
    rig_show_for(engine, world, YARD_MODE_EXACT);
    double seconds = cpu_now() - began;
    yard_nav_close(grid_only);
    return seconds;
}

void bench_exact(const char *path)
{
    puts("| Map | `exact`, µs | A* / it | Jumps: build, ms | Repair, µs | Build / repair "
         "|\n|---|--:|--:|--:|--:|--:|");
    glob_t files = scenario_files(path, "*.map.scen");
    for (size_t file = 0; file < files.gl_pathc; file++) {
        scenario loaded = scenario_read(files.gl_pathv[file]);
        yard_snapshot *world = grid_to_snapshot(&loaded.map);
        rig engine = roomy_rig();
        double build = jump_seconds(&engine, world);
        double exact =
            query_seconds(&engine, &loaded, (yard_path_query){.mode = YARD_MODE_EXACT}, 1);
        double astar = astar_seconds(&loaded, stride_for(&loaded, SAMPLED_QUERIES));
        rng random = {1};
        double repair = 0;
        for (int i = 0; i < EDITS; i++) {
            build_wall(&world, &loaded.map, &random);
            repair += jump_seconds(&engine, world) / EDITS;
        }
        printf("| %s | %.1f | %.0f | %.1f | %.0f | %.0f |\n", loaded.name, exact * 1e6,
               astar / exact, build * 1e3, repair * 1e6, build / repair);
        rig_destroy(&engine);
        yard_snapshot_release(world);
        scenario_destroy(&loaded);
    }
    globfree(&files);
}

static scenario simulated_scenario(land kind, int32_t side, size_t count, rng *random)
{
    scenario made = {.map = simulated_map(kind, (yard_rect){0, 0, side, side}, random),
                     .steps = must_allocate(count, sizeof(scenario_step))};
    rig engine = rig_create_for(&made.map);
    while (made.step_count < count) {
        scenario_step step = {.from = grid_random_free_cell(&made.map, random)};
        step.to = grid_random_free_cell(&made.map, random);
        if (yard_nav_reach(engine.nav, step.from, step.to) == YARD_OK)
            made.steps[made.step_count++] = step;
    }
    rig_destroy(&engine);
    return made;
}

static double mean_excess(rig *engine, const scenario *made)
{
    double sum = 0;
    for (size_t i = 0; i < SAMPLED_QUERIES; i++) {
        yard_path_query query = {.from = made->steps[i].from, .goal.to = made->steps[i].to};
        double cost = rig_path(engine, query).cost;
        query.mode = YARD_MODE_EXACT;
        sum += cost / rig_path(engine, query).cost - 1;
    }
    return sum / SAMPLED_QUERIES;
}

/* The times of `fast` on two maps. They take turns, so that a busy spell slows both alike. */
static void compare_fast(rig engines[2], const scenario *made, double medians[2])
{
    enum { TURNS = 9 };
    double seconds[2][TURNS];
    for (size_t turn = 0; turn < TURNS; turn++)
        for (int i = 0; i < 2; i++)
            seconds[i][turn] = query_seconds(&engines[i], made, (yard_path_query){0}, 1);
    for (int i = 0; i < 2; i++)
        medians[i] = quantile(seconds[i], TURNS, 0.5);
}

void bench_uneven(const char *seed)
{
    puts("| 1024 x 1024 | A*, ms | `exact`, ms | A* / it | `fast`, µs | On even ground, µs | Ratio "
         "| Mean "
         "excess, % |\n|---|--:|--:|--:|--:|--:|--:|--:|");
    rng random = {strtoull(seed, NULL, 10)};
    for (land kind = LAND_ROADS; kind < LAND_COUNT; kind++) {
        scenario made = simulated_scenario(kind, 1024, 1000, &random);
        rig engines[2] = {rig_create_for(&made.map)};
        double astar = astar_seconds(&made, 20);
        double exact =
            query_seconds(&engines[0], &made, (yard_path_query){.mode = YARD_MODE_EXACT}, 20);
        for (size_t i = 0; i < grid_area(&made.map); i++)
            made.map.terrain[i] = made.map.terrain[i] != 0;
        engines[1] = rig_create_for(&made.map);
        double fast[2];
        compare_fast(engines, &made, fast);
        printf("| %s | %.1f | %.1f | %.1f | %.0f | %.0f | %.1f | %.2f |\n", land_name(kind),
               astar * 1e3, exact * 1e3, astar / exact, fast[0] * 1e6, fast[1] * 1e6,
               fast[0] / fast[1], 100 * mean_excess(&engines[0], &made));
        rig_destroy(&engines[0]);
        rig_destroy(&engines[1]);
        scenario_destroy(&made);
    }
}

void bench_styles(const char *path)
{
    static const struct {
        const char *name;
        yard_path_query query;
    } styles[] = {{"Plain", {.turn_cost = 0}},
                  {"`turn_cost` 1", {.turn_cost = 1}},
                  {"`turn_cost` 10", {.turn_cost = 10}},
                  {"`variation`", {.varies = true}},
                  {"`smooth`", {.output = YARD_OUTPUT_SMOOTH}},
                  {"`smooth`, `turn_radius` 3", {.output = YARD_OUTPUT_SMOOTH, .turn_radius = 3}}};
    scenario loaded = scenario_read(path);
    rig engine = rig_create_for(&loaded.map);
    size_t stride = stride_for(&loaded, SAMPLED_QUERIES);
    puts("| Style | `fast`, µs | `exact`, µs | Mean excess of `fast`, turns counted, % "
         "|\n|---|--:|--:|--:|");
    for (size_t style = 0; style < COUNT_OF(styles); style++) {
        yard_path_query queries[2] = {styles[style].query, styles[style].query};
        queries[1].mode = YARD_MODE_EXACT;
        printf("| %s | %.0f | %.0f |", styles[style].name,
               query_seconds(&engine, &loaded, queries[0], stride) * 1e6,
               query_seconds(&engine, &loaded, queries[1], stride) * 1e6);
        double sum = 0;
        size_t count = 0;
        for (size_t i = stride; queries[0].turn_cost > 0 && i < loaded.step_count;
             i += stride, count++) {
            queries[0].from = queries[1].from = loaded.steps[i].from;
            queries[0].goal.to = queries[1].goal.to = loaded.steps[i].to;
            sum += cost_with_turns(&engine, queries[0]) / cost_with_turns(&engine, queries[1]) - 1;
        }
        printf(count ? " %.2f |\n" : " |\n", 100 * sum / (double)count);
    }
    rig_destroy(&engine);
    scenario_destroy(&loaded);
}

typedef struct {
    const char *name;
    yard_grid layout;
    int side, walls_percent;
    double turn_cost;
} turning_case;

static void report_turns(const turning_case *tried, rng *random)
{
    enum { TRIPS = 100 };
    grid map = scattered_walls(tried->side, tried->walls_percent, random);
    yard_snapshot *world = disc_world(&(disc_scene){&map, tried->layout, .radius = 0});
    rig engine = roomy_rig();
    rig_show(&engine, world);
    yard_path_query *trips = choose_trips(&engine, TRIPS, rng_next(random));
    double seconds[2] = {0};
    double costs[2][TRIPS];
    for (int is_exact = 0; is_exact < 2; is_exact++) {
        for (size_t i = 0; i < TRIPS; i++) {
            trips[i].turn_cost = tried->turn_cost;
            trips[i].mode = is_exact ? YARD_MODE_EXACT : YARD_MODE_FAST;
            seconds[is_exact] -= cpu_now();
            costs[is_exact][i] = cost_with_turns(&engine, trips[i]);
            seconds[is_exact] += cpu_now();
        }
    }
    double sum = 0;
    double worst = 0;
    for (size_t i = 0; i < TRIPS; i++) {
        const double excess = costs[1][i] > 0 ? 100 * (costs[0][i] / costs[1][i] - 1) : 0;
        sum += excess;
        worst = fmax(worst, excess);
    }
    printf("| %d² %s | %d | %g | %.1f | %.1f | %.0f | %.0f | %.0f |\n", tried->side, tried->name,
           tried->walls_percent, tried->turn_cost, sum / TRIPS, worst, seconds[0] / TRIPS * 1e6,
           seconds[1] / TRIPS * 1e6, seconds[1] / seconds[0]);
    free(trips);
    rig_destroy(&engine);
    yard_snapshot_release(world);
    grid_destroy(&map);
}

void bench_turns(const char *seed)
{
    static const turning_case cases[] = {
        {"squares", YARD_GRID_SQUARE, 512, 5, 10},  {"squares", YARD_GRID_SQUARE, 256, 5, 10},
        {"squares", YARD_GRID_SQUARE, 256, 5, 1},   {"squares", YARD_GRID_SQUARE, 256, 1, 10},
        {"squares", YARD_GRID_SQUARE, 256, 20, 10}, {"hexes", YARD_GRID_ODD_R, 256, 5, 10}};
    puts("| Grid | Walls, % | `turn_cost` | Mean excess, % | Worst, % | `fast`, µs | `exact`, µs | "
         "`exact` / `fast` |\n|---|--:|--:|--:|--:|--:|--:|--:|");
    rng random = {strtoull(seed, NULL, 10)};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        report_turns(&cases[i], &random);
}

static double plane_seconds(const rig *engine, yard_any_angle *search, const plane_query *queries,
                            size_t count)
{
    yard_polyline path = {0};
    double began = cpu_now();
    for (size_t i = 0; i < count; i++)
        plane_engine_length(search, engine->nav, queries[i].from, queries[i].to, &path);
    free(path.items);
    return (cpu_now() - began) / (double)count;
}

void bench_any_angle(const char *path)
{
    puts("| Map | Query, µs | Graph for all the queries, ms | First query, ms | A wall and a "
         "query, µs |\n|---|--:|--:|--:|--:|");
    glob_t files = scenario_files(path, "*");
    yard_any_angle search = {0};
    for (size_t file = 0; file < files.gl_pathc; file++) {
        char name[128];
        size_t count;
        grid map = plane_map_for(files.gl_pathv[file], name);
        plane_query *queries = plane_queries_read(files.gl_pathv[file], &count);
        yard_snapshot *world = grid_to_snapshot(&map);
        rig engine = roomy_rig();
        rig_show_for(&engine, world, YARD_MODE_ANY_ANGLE);
        double first = plane_seconds(&engine, &search, queries + count / 2, 1);
        double cold = plane_seconds(&engine, &search, queries, count) * (double)count + first;
        double warm[ROUNDS];
        for (size_t round = 0; round < ROUNDS; round++)
            warm[round] = plane_seconds(&engine, &search, queries, count);
        double query = quantile(warm, ROUNDS, 0.5);
        rng random = {1};
        double began = cpu_now();
        for (size_t i = 0; i < count; i++) {
            build_wall(&world, &map, &random);
            rig_show_for(&engine, world, YARD_MODE_ANY_ANGLE);
            plane_seconds(&engine, &search, queries + i, 1);
        }
        printf("| %s | %.0f | %.0f | %.1f | %.0f |\n", name, query * 1e6,
               (cold - query * (double)count) * 1e3, first * 1e3,
               (cpu_now() - began) / (double)count * 1e6);
        rig_destroy(&engine);
        yard_snapshot_release(world);
        free(queries);
        grid_destroy(&map);
    }
    yard_any_angle_clear(&search);
    globfree(&files);
}

/* Adds the times of grid A*, of a query on a built graph, and of building as much as it needs. */
static void time_obstacles(int obstacles, rig *engine, rng *random, double seconds[3])
{
    enum { SIDE = 50, OBSTACLE = 5 };
    for (bool is_joined = false; !is_joined;) {
        grid map = grid_create((yard_rect){0, 0, SIDE, SIDE}, 1);
        for (int i = 0; i < obstacles; i++) {
            yard_absolute_cell corner =
                rng_cell(random, (yard_rect){0, 0, SIDE - OBSTACLE + 1, SIDE - OBSTACLE + 1});
            grid_fill(&map, (yard_rect){corner.x, corner.y, OBSTACLE, OBSTACLE}, 0);
        }
        yard_path_query query = {.from = grid_random_free_cell(&map, random),
                                 .mode = YARD_MODE_ANY_ANGLE};
        query.goal.to = grid_random_free_cell(&map, random);
        yard_snapshot *world = grid_to_snapshot(&map);
        reference *search = reference_create(&map);
        is_joined = !isinf(reference_astar(search, query.from, query.goal.to).cost);
        if (is_joined) {
            double times[4] = {wall_now()};
            reference_astar(search, query.from, query.goal.to);
            times[1] = wall_now();
            rig_show_for(engine, world, YARD_MODE_ANY_ANGLE);
            rig_path(engine, query);
            times[2] = wall_now();
            rig_path(engine, query);
            times[3] = wall_now();
            seconds[0] += times[1] - times[0];
            seconds[1] += times[3] - times[2];
            seconds[2] += times[2] - times[1] - (times[3] - times[2]);
        }
        reference_destroy(search);
        yard_snapshot_release(world);
        grid_destroy(&map);
    }
}

void bench_obstacles(const char *seed)
{
    enum { MAPS = 1000 };
    puts("| Obstacles | Grid A*, µs | Visibility graph, µs | Less by, % | Building, µs "
         "|\n|--:|--:|--:|--:|--:|");
    rng random = {strtoull(seed, NULL, 10)};
    rig engine = rig_create((yard_cache_options){0});
    for (int obstacles = 0; obstacles <= 140; obstacles += 20) {
        double seconds[3] = {0};
        for (int i = 0; i < MAPS; i++)
            time_obstacles(obstacles, &engine, &random, seconds);
        printf("| %d | %.1f | %.1f | %.0f | %.0f |\n", obstacles, seconds[0] / MAPS * 1e6,
               seconds[1] / MAPS * 1e6, 100 * (1 - seconds[1] / seconds[0]),
               seconds[2] / MAPS * 1e6);
    }
    rig_destroy(&engine);
}
