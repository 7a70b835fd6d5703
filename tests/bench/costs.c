/* Worker CPU, JSON included, of the queries that the hierarchy's tables do not answer. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "maps/cache/nav_data_internal.h"
#include "tests/bench/bench.h"
#include "tests/support/contrast.h"
#include "tests/support/rig.h"
#include "tests/support/simulated.h"

enum { RUNS = 3, SIDE = 512, SHORT_REACH = 48, SHORT_TRIPS = 400, EXACT_TRIPS = 100 };

static double least_seconds(yard_engine *offline, const char *request)
{
    double least = INFINITY;
    for (int run = 0; run < RUNS; run++)
        least = fmin(least, offline_job(offline, strdup(request)));
    return least;
}

/* The mean of a job over every `stride`th trip. */
static double path_seconds(yard_engine *offline, const scenario *trips, const char *fields,
                           size_t stride)
{
    char *request = scenario_job(trips, "path", fields, stride);
    const double seconds = least_seconds(offline, request);
    free(request);
    const size_t count = (trips->step_count + stride - 1) / stride;
    return seconds / (double)count;
}

typedef struct {
    scenario loaded;
    yard_engine *offline;
} baseline;

/* Times trips whose ends are at most `reach` cells apart along each axis: all in one job for the
 * mean, and each in a job of its own for the worst. */
static void print_trips(const baseline *plain, yard_engine *offline, const grid *map, int32_t reach,
                        size_t count, const char *fields)
{
    rng random = {1};
    scenario trips = {.steps = must_allocate(count, sizeof *trips.steps), .step_count = count};
    for (scenario_step *trip = trips.steps; trip < trips.steps + count; trip++) {
        trip->from = grid_random_free_cell(map, &random);
        const yard_rect near = yard_rect_grown(yard_rect_of(yard_coordinates(trip->from)), reach);
        do
            trip->to = rng_cell(&random, yard_rect_overlap(near, map->bounds));
        while (!grid_at(map, trip->to));
    }
    const double mean = path_seconds(offline, &trips, fields, 1);
    const double unit =
        path_seconds(plain->offline, &plain->loaded, "", stride_for(&plain->loaded, 1000));
    double worst = 0;
    for (size_t i = 0; i < count; i++)
        worst = fmax(worst,
                     path_seconds(offline, &(scenario){.steps = &trips.steps[i], .step_count = 1},
                                  fields, 1));
    printf(" %.0f | %.1f | %.1f | %.0f |", mean * 1e6, unit * 1e6, mean / unit, worst / unit);
    free(trips.steps);
}

/* Destroys the map. */
static void print_map(const baseline *plain, const char *name, grid map)
{
    yard_engine *offline = offline_with(&map);
    printf("| %s |", name);
    print_trips(plain, offline, &map, SHORT_REACH, SHORT_TRIPS, "");
    print_trips(plain, offline, &map, SIDE, EXACT_TRIPS, ",\"mode\":\"exact\"");
    puts("");
    yard_engine_destroy(offline);
    grid_destroy(&map);
}

/* Each cell's terrain is its cost. */
static grid contrast_map(contrast_kind kind, uint64_t seed)
{
    yard_snapshot *world =
        contrast_world((contrast){kind, .ratio = 10, .side = SIDE}, &(rng){seed});
    rig engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
    rig_show_for(&engine, world, YARD_MODE_EXACT);
    grid map = grid_create(yard_snapshot_bounds(world), 0);
    for (size_t i = 0; i < grid_area(&map); i++)
        map.terrain[i] =
            (uint8_t)yard_nav_cost(engine.nav->grid, yard_coordinates(grid_cell(&map, i)));
    rig_destroy(&engine);
    yard_snapshot_release(world);
    return map;
}

void bench_costs(const char *path)
{
    enum { ROAD_MAPS = 3 };
    baseline plain = {scenario_read(path)};
    plain.offline = offline_with(&plain.loaded.map);
    printf("Simulated maps of %d x %d. A short path is `fast`, and its ends are at most %d cells "
           "apart along each axis; those of `exact` are anywhere. Ratios are to a plain path: the "
           "mean `fast` one of %s.\n",
           SIDE, SIDE, SHORT_REACH, plain.loaded.name);
    puts("| Map | Short, µs | Plain, µs | Ratio | Worst | `exact`, µs | Plain, µs | Ratio | Worst "
         "|\n|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    for (contrast_kind kind = 0; kind < CONTRAST_KINDS; kind++) {
        for (int seed = 1; seed <= (kind == CONTRAST_ROADS ? ROAD_MAPS : 1); seed++) {
            char name[64];
            snprintf(name, sizeof name, "%s, 10:1, seed %d", contrast_kind_name(kind), seed);
            print_map(&plain, name, contrast_map(kind, (uint64_t)seed));
        }
    }
    for (land kind = LAND_ROADS; kind < LAND_COUNT; kind++)
        print_map(&plain, land_name(kind),
                  simulated_map(kind, (yard_rect){0, 0, SIDE, SIDE}, &(rng){1}));
    yard_engine_destroy(plain.offline);
    scenario_destroy(&plain.loaded);
}

static double random_seconds(yard_engine *offline, yard_absolute_cell from)
{
    enum { DRAWS = 1000 };
    body request;
    body_begin(&request, "random", ",\"queries\":[");
    for (int i = 0; i < DRAWS; i++)
        fprintf(request.out, "%s{\"from\":[%d,%d],\"seed\":%d}", i ? "," : "", from.x, from.y, i);
    char *text = body_end(&request, "]");
    const double seconds = least_seconds(offline, text);
    free(text);
    return seconds / DRAWS;
}

void bench_random(const char *side)
{
    const int32_t cells = (int32_t)strtol(side, NULL, 10);
    if (cells < SIDE || cells > YARD_MAX_SIDE)
        die("the side must be from %d to %d", SIDE, YARD_MAX_SIDE);
    /* The one at the centre is in all four quarters of the component tree. */
    const struct {
        const char *name;
        yard_rect inside;
    } yards[] = {{"10 x 10", {5, 5, 10, 10}},
                 {"10 x 10, at the centre", {cells / 2 - 5, cells / 2 - 5, 10, 10}},
                 {"150 x 150", {40, 40, 150, 150}}};
    puts("| Ground | Yard | Inside, µs | Outside, µs | Ratio |\n|---|---|--:|--:|--:|");
    for (land kind = LAND_OPEN; kind <= LAND_SCATTERED_10; kind++) {
        grid map = simulated_map(kind, (yard_rect){0, 0, cells, cells}, &(rng){1});
        for (size_t i = 0; i < COUNT_OF(yards); i++) {
            grid_fill(&map, yard_rect_grown(yards[i].inside, 1), 0);
            grid_fill(&map, yards[i].inside, 1);
        }
        const yard_absolute_cell outside = {cells - 50, cells - 50};
        grid_fill(&map, yard_rect_grown(yard_rect_of(yard_coordinates(outside)), 10), 1);
        yard_engine *offline = offline_with(&map);
        for (size_t i = 0; i < COUNT_OF(yards); i++) {
            const double in =
                random_seconds(offline, (yard_absolute_cell){yards[i].inside.x, yards[i].inside.y});
            const double out = random_seconds(offline, outside);
            printf("| %s | %s | %.2f | %.2f | %.1f |\n", land_name(kind), yards[i].name, in * 1e6,
                   out * 1e6, in / out);
        }
        yard_engine_destroy(offline);
        grid_destroy(&map);
    }
}
