/* Flow fields: their quality in one process, and their speed through the real service. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/bench/bench.h"
#include "tests/bench/service.h"
#include "tests/bench/tcod.h"
#include "tests/support/field_check.h"
#include "tests/support/reference.h"

typedef struct {
    double walked, said, steered; /* sums of ratios to the shortest grid path */
    double cells, units;
} totals;

static void add_field(const grid *map, rig *engine, reference *truth, yard_absolute_cell goal,
                      totals *sums)
{
    enum { CELLS_PER_UNIT = 997 };
    yard_field_cache *cache = yard_field_cache_create(0);
    uint8_t *cells[3];
    for (yard_field_format format = 0; format <= YARD_FIELD_COST; format++)
        cells[format] = field_cells(
            cache, engine, &(yard_field_query){.goal.to = goal, .format = format}, map->bounds);
    double *walked = follow_directions(map, cells[YARD_FIELD_DIRECTION]);
    reference_dijkstra(truth, goal);
    for (size_t i = 0; i < grid_area(map); i++) {
        yard_absolute_cell cell = grid_cell(map, i);
        double shortest = reference_cost_to(truth, cell);
        if (isinf(shortest) || shortest == 0)
            continue;
        sums->walked += walked[i] / shortest;
        sums->said += ((const float *)cells[YARD_FIELD_COST])[i] / shortest;
        sums->cells++;
        if (i % CELLS_PER_UNIT == 0) {
            sums->steered +=
                follow_headings(map, cells[YARD_FIELD_HEADING], cell.x + 0.5, cell.y + 0.5) /
                shortest;
            sums->units++;
        }
    }
    free(walked);
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        free(cells[i]);
    yard_field_cache_destroy(cache);
}

void bench_field_excess(const char *path)
{
    enum { GOALS = 20 };
    puts("| Map | `direction`, % | `cost`, % | `heading`, % |\n|---|--:|--:|--:|");
    glob_t files = scenario_files(path, "*.map.scen");
    for (size_t file = 0; file < files.gl_pathc; file++) {
        scenario loaded = scenario_read(files.gl_pathv[file]);
        rig engine = rig_create_for(&loaded.map);
        reference *truth = reference_create(&loaded.map);
        rng random = {1};
        totals sums = {0};
        for (int i = 0; i < GOALS; i++)
            add_field(&loaded.map, &engine, truth, grid_random_free_cell(&loaded.map, &random),
                      &sums);
        printf("| %s | %.2f | %.2f | %.1f |\n", loaded.name, 100 * (sums.walked / sums.cells - 1),
               100 * (sums.said / sums.cells - 1), 100 * (sums.steered / sums.units - 1));
        reference_destroy(truth);
        rig_destroy(&engine);
        scenario_destroy(&loaded);
    }
    globfree(&files);
}

static void begin_field(body *request, yard_absolute_cell goal, const char *fields)
{
    body_begin(request, "field", fields);
    fprintf(request->out, ",\"queries\":[{\"to\":[%d,%d]}]", goal.x, goal.y);
}

typedef struct {
    const char *name, *fields;
    int32_t side;        /* of its region; 0 for the whole map */
    bool is_beside_heap; /* or else its baseline is libtcod's Dijkstra */
    bool is_near;        /* the region's corner is within a side of the goal along each axis */
} field_kind;

/* The round trip of a field to a new goal. */
static double ask_field(service *running, const grid *map, rng *random, const field_kind *kind)
{
    const int32_t side = kind->side;
    body request;
    const yard_absolute_cell goal = grid_random_free_cell(map, random);
    begin_field(&request, goal, kind->fields);
    yard_absolute_cell corner =
        rng_cell(random, (yard_rect){0, 0, yard_max(1, map->bounds.width - side),
                                     yard_max(1, map->bounds.height - side)});
    if (kind->is_near)
        corner = rng_cell(
            random, yard_rect_overlap(map->bounds,
                                      yard_rect_grown(yard_rect_of(yard_coordinates(goal)), side)));
    if (side > 0)
        fprintf(request.out, ",\"region\":[%d,%d,%d,%d]", corner.x, corner.y, side, side);
    return service_round_trip(running->client, YARD_STREAM_JOBS, body_end(&request, ""));
}

static double baseline_seconds(const grid *map, const field_kind *kind, rng *random)
{
    const yard_absolute_cell goal = grid_random_free_cell(map, random);
    if (!kind->is_beside_heap)
        return tcod_dijkstra_seconds(map, &goal, 1);
    reference *search = reference_create(map);
    reference_dijkstra(search, goal); /* so that the next touches no new memory */
    double seconds = -cpu_now();
    reference_dijkstra(search, grid_random_free_cell(map, random));
    seconds += cpu_now();
    reference_destroy(search);
    return seconds;
}

/* Rounds of the baseline and of the service alternate, so that a busy machine slows both. */
static void measure_kind(const grid *map, const field_kind *kind)
{
    enum { ROUNDS = 7, FIELDS = 16 };
    service running = service_start(map);
    service_round_trip(running.client, YARD_STREAM_EDITS,
                       strdup("{\"op\":\"partition.configure\",\"field_ttl_ms\":1000,"
                              "\"field_bytes\":2000000000}"));
    rng random = {1};
    double slowest = 0;
    double figures[5][ROUNDS] = {{0}};
    for (int round = 0; round < ROUNDS; round++) {
        double baseline = baseline_seconds(map, kind, &random);
        double cpu = -service_cpu(&running);
        double wall = 0;
        for (int i = 0; i < FIELDS; i++) {
            const double began = service_cpu(&running);
            wall += ask_field(&running, map, &random, kind);
            /* The first round builds what the others use. */
            slowest = round > 0 ? fmax(slowest, service_cpu(&running) - began) : 0;
        }
        cpu += service_cpu(&running);
        const double row[] = {baseline * 1e3, cpu / FIELDS * 1e3, baseline * FIELDS / cpu,
                              wall / FIELDS * 1e3, baseline * FIELDS / wall};
        for (size_t i = 0; i < COUNT_OF(row); i++)
            figures[i][round] = row[i];
    }
    printf("| %s | %s |", kind->name, kind->is_beside_heap ? "Heap" : "libtcod");
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        printf(i % 2 ? " %.2f |" : " %.1f |", quantile(figures[i], ROUNDS, 0.5));
    printf(" %.1f |\n", slowest * 1e3);
    service_stop(&running);
}

void bench_fields(const char *path)
{
    static const field_kind kinds[] = {
        {"`direction`", "", 0, false, false},
        {"`direction`, 128 x 128", "", 128, false, false},
        {"`direction`, `exact`", ",\"mode\":\"exact\"", 0, false, false},
        {"`cost`", ",\"format\":\"cost\"", 0, false, false},
        {"`heading`", ",\"format\":\"heading\"", 0, true, false},
        {"`heading`, 64 x 64", ",\"format\":\"heading\"", 64, true, false},
        {"`heading`, 64 x 64, near the goal", ",\"format\":\"heading\"", 64, true, true}};
    const char *only = getenv("PATHYARD_BENCH_ONLY");
    scenario loaded = scenario_read(path);
    puts("| Field | Dijkstra | Its ms | Worker CPU, ms | Dijkstra / it | Round trip, ms | Dijkstra "
         "/ "
         "it | Most worker CPU, ms |\n|---|---|--:|--:|--:|--:|--:|--:|");
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (!only || strcmp(only, kinds[i].name) == 0)
            measure_kind(&loaded.map, &kinds[i]);
    scenario_destroy(&loaded);
}

/* Single paths, one after another, until the last of the fields has been answered. */
static void measure_under_bulk(const scenario *loaded, const char *name, const char *fields)
{
    enum { FIELDS = 1000, FIELDS_PER_JOB = 10, PATHS_PER_LOOK = 200 };
    service running = service_start(&loaded->map);
    pathyard_client *planner = service_connect(&running, "main");
    service_round_trip(planner, YARD_STREAM_EDITS,
                       strdup("{\"op\":\"partition.configure\",\"field_bytes\":2000000000}"));
    rng random = {1};
    for (int job = 0; job < FIELDS / FIELDS_PER_JOB; job++) {
        body request;
        body_begin(&request, "field", fields);
        for (int i = 0; i < FIELDS_PER_JOB; i++) {
            yard_absolute_cell goal = grid_random_free_cell(&loaded->map, &random);
            fprintf(request.out, "%s{\"to\":[%d,%d]}", i ? "," : ",\"queries\":[", goal.x, goal.y);
        }
        service_send(planner, YARD_STREAM_BULK, body_end(&request, "]"));
    }
    double began = wall_now();
    double *waits = NULL;
    size_t count = 0;
    do {
        for (int i = 0; i < PATHS_PER_LOOK; i++, count++) {
            scenario one = {.steps = &loaded->steps[count * 7 % loaded->step_count],
                            .step_count = 1};
            waits = must_grow(waits, count, sizeof *waits);
            waits[count] = service_round_trip(running.client, YARD_STREAM_JOBS,
                                              scenario_job(&one, "path", "", 1));
            usleep(500);
        }
    } while (service_bulk_length(&running) > 0);
    double seconds = wall_now() - began;
    for (int job = 0; job < FIELDS / FIELDS_PER_JOB; job++)
        pathyard_result_free(service_receive(planner));
    printf("| %s | %.1f | %zu | %.2f | %.2f |\n", name, seconds, count,
           quantile(waits, count, 0.5) * 1e3, quantile(waits, count, 0.99) * 1e3);
    free(waits);
    pathyard_close(planner);
    service_stop(&running);
}

void bench_bulk(const char *path)
{
    scenario loaded = scenario_read(path);
    puts("| 1,000 fields on `bulk` | Done in, s | Paths meanwhile | p50, ms | p99, ms "
         "|\n|---|--:|--:|--:|--:|");
    measure_under_bulk(&loaded, "`fast`", "");
    measure_under_bulk(&loaded, "`exact`", ",\"mode\":\"exact\"");
    scenario_destroy(&loaded);
}
