/* Fleeing, and moves of one turn, on a simulated map. Times are of whole jobs, for each query. */
#include <stdlib.h>

#include "tests/bench/bench.h"
#include "tests/support/simulated.h"

enum { SIDE = 1024, ZONES = 2000, PATHS = 200 };

typedef struct {
    const char *name;
    int queries, threats;
    int32_t spread; /* of the threats about the unit */
    int distance;
} flight;

static const flight flights[] = {
    {"1 threat, 20 cells", 200, 1, 2, 20},
    {"8 close threats, 20 cells", 200, 8, 2, 20},
    {"hemmed in, 20 cells", 200, 100, 2, 20},
    {"1 threat, 1,000 cells", 4, 1, 2, 1000},
    {"10,000 all over, 20 cells", 2, 10000, SIDE, 20},
    {"10,000 all over, 1,000 cells", 2, 10000, SIDE, 1000},
    {"10,000 close, 1,000 cells", 2, 10000, 40, 1000},
};

static double flee(yard_engine *offline, const grid *map, const flight *how, const char *op,
                   const char *fields)
{
    rng random = {1};
    body request;
    body_begin(&request, op, fields);
    fputs(",\"partial\":true,\"queries\":[", request.out);
    for (int i = 0; i < how->queries; i++) {
        yard_absolute_cell from = grid_random_free_cell(map, &random);
        yard_rect around = yard_rect_grown(yard_rect_of(yard_coordinates(from)), how->spread);
        fprintf(request.out, "%s{\"distance\":%d,", i ? "," : "", how->distance);
        if (op[0] == 'p')
            fprintf(request.out, "\"from\":[%d,%d],", from.x, from.y);
        fputs("\"away_from\":[", request.out);
        for (int threat = 0; threat < how->threats; threat++)
            body_add_cell(&request, (size_t)threat,
                          rng_cell(&random, yard_rect_overlap(around, map->bounds)));
        fputs("]}", request.out);
    }
    return offline_job(offline, body_end(&request, "]")) * 1e3 / how->queries;
}

static yard_absolute_cell zone_centre(const grid *map, int zone)
{
    rng random = {(uint64_t)zone + 100};
    return grid_random_free_cell(map, &random);
}

static void add_zones(yard_engine *offline, const grid *map)
{
    body request;
    body_begin(&request, "world.edit", ",\"changes\":[");
    for (int i = 0; i < ZONES; i++)
        fprintf(request.out,
                "%s{\"do\":\"area\",\"name\":\"%d\",\"stop\":true,\"circle\":[%d,%d,1.5]}",
                i ? "," : "", i, zone_centre(map, i).x, zone_centre(map, i).y);
    char *text = body_end(&request, "]");
    if (!yard_engine_edit(offline, text, NULL, 0).ok)
        die("the zones were refused");
    free(text);
}

static double move(yard_engine *offline, const grid *map, bool ends_in_zones, const char *fields)
{
    rng random = {2};
    body request;
    body_begin(&request, "path", fields);
    fputs(",\"queries\":[", request.out);
    for (size_t i = 0; i < PATHS; i++) {
        yard_absolute_cell ends[2];
        for (int end = 0; end < 2; end++) {
            ends[end] = ends_in_zones ? zone_centre(map, rng_between(&random, 0, ZONES - 1))
                                      : grid_random_free_cell(map, &random);
            ends[end].x += ends_in_zones;
        }
        body_add_pair(&request, i, &(scenario_step){.from = ends[0], .to = ends[1]});
    }
    return offline_job(offline, body_end(&request, "]")) * 1e3 / PATHS;
}

void bench_tactics(const char *seed)
{
    rng random = {strtoull(seed, NULL, 10)};
    grid map = simulated_map(LAND_SCATTERED_10, (yard_rect){0, 0, SIDE, SIDE}, &random);
    yard_engine *offline = offline_with(&map);
    add_zones(offline, &map);
    move(offline, &map, false, ",\"one_turn\":true"); /* builds what is cached */
    printf("%-30s %9s %9s %9s %9s\n", "fleeing, ms", "fast", "exact", "field", "headings");
    for (const flight *how = flights; how < flights + COUNT_OF(flights); how++) {
        printf("%-30s %9.3f", how->name, flee(offline, &map, how, "path", ""));
        printf(" %9.3f", flee(offline, &map, how, "path", ",\"mode\":\"exact\""));
        printf(" %9.3f", flee(offline, &map, how, "field", ",\"at\":[[0,0]]"));
        printf(" %9.3f\n",
               flee(offline, &map, how, "field", ",\"at\":[[0,0]],\"format\":\"heading\""));
    }
    printf("\n%-30s %9s %9s %9s\n", "long paths, ms", "plain", "one_turn", "and exact");
    for (int in_zones = 0; in_zones < 2; in_zones++) {
        printf("%-30s %9.3f", in_zones ? "from zone to zone" : "between any cells",
               move(offline, &map, in_zones, ""));
        printf(" %9.3f", move(offline, &map, in_zones, ",\"one_turn\":true"));
        printf(" %9.3f\n", move(offline, &map, in_zones, ",\"one_turn\":true,\"mode\":\"exact\""));
    }
    yard_engine_destroy(offline);
    grid_destroy(&map);
}
