/* What a planner does: many fields of mixed formats on `bulk`, each fetched by the client. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tests/bench/bench.h"
#include "tests/bench/service.h"
#include "tests/support/reference.h"

enum { FIELDS = 1000, FIELDS_PER_JOB = 5, JOBS_IN_FLIGHT = 4, DIJKSTRAS = 10, SIDE = 128 };

/* Jobs take the three formats in turn. */
static void submit(pathyard_client *client, const grid *map, int job, bool is_cropped, rng *random)
{
    static const char *const formats[] = {"direction", "heading", "cost"};
    pathyard_cell goals[FIELDS_PER_JOB];
    for (int i = 0; i < FIELDS_PER_JOB; i++) {
        const yard_absolute_cell goal = grid_random_free_cell(map, random);
        goals[i] = (pathyard_cell){goal.x, goal.y};
    }
    const yard_absolute_cell at = grid_random_free_cell(map, random);
    const yard_rect region =
        is_cropped ? (yard_rect){at.x - SIDE / 2, at.y - SIDE / 2, SIDE, SIDE} : map->bounds;
    char json[128];
    snprintf(json, sizeof json, "{\"format\":\"%s\",\"region\":[%d,%d,%d,%d]}", formats[job % 3],
             region.x, region.y, region.width, region.height);
    const pathyard_request request = {
        "field", "w", json, .goals = goals, .count = FIELDS_PER_JOB, .bulk = true};
    if (!pathyard_submit(client, &request))
        die("cannot submit a job");
}

static void receive(pathyard_client *client)
{
    pathyard_result *result = service_receive(client);
    for (size_t i = 0; i < FIELDS_PER_JOB; i++)
        if (!pathyard_result_answer(result, i)->field)
            die("a field was not fetched: %s", pathyard_result_json(result));
    pathyard_result_free(result);
}

static void measure(const grid *map, bool is_cropped)
{
    enum { JOBS = FIELDS / FIELDS_PER_JOB };
    service running = service_start(map);
    /* Fields that have been fetched must expire, or 1,000 whole ones would not fit. */
    service_round_trip(running.client, YARD_STREAM_EDITS,
                       strdup("{\"op\":\"partition.configure\",\"field_ttl_ms\":2000,"
                              "\"field_bytes\":2000000000}"));
    pathyard_client *planner = pathyard_open(&(pathyard_options){.url = running.url}, NULL);
    if (!planner)
        die("cannot open a client");
    rng random = {1};
    double worker = -service_cpu(&running);
    double redis = -service_redis_cpu(&running);
    double client = -seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    double wall = -wall_now();
    for (int job = 0; job < JOBS + JOBS_IN_FLIGHT; job++) {
        if (job >= JOBS_IN_FLIGHT)
            receive(planner);
        if (job < JOBS)
            submit(planner, map, job, is_cropped, &random);
    }
    wall += wall_now();
    client += seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    redis += service_redis_cpu(&running);
    worker += service_cpu(&running);
    pathyard_close(planner);
    service_stop(&running);
    reference *search = reference_create(map);
    double dijkstra = -cpu_now();
    for (int i = 0; i < DIJKSTRAS; i++)
        reference_dijkstra(search, grid_random_free_cell(map, &random));
    dijkstra = (dijkstra + cpu_now()) / DIJKSTRAS;
    reference_destroy(search);
    const double all = worker + redis + client;
    printf("| %s | %.1f | %.0f | %.0f | %.1f | %.1f | %.1f |\n", is_cropped ? "128 x 128" : "Whole",
           wall, FIELDS / worker, FIELDS / all, 1 / dijkstra, FIELDS * dijkstra / worker,
           FIELDS * dijkstra / all);
}

void bench_planner(const char *path)
{
    scenario loaded = scenario_read(path);
    puts("| 1,000 fields | Done in, s | A second for each core: of the worker | Of it, Redis and "
         "the "
         "client | Heap Dijkstras | The worker's / those | All / those |\n"
         "|---|--:|--:|--:|--:|--:|--:|");
    measure(&loaded.map, false);
    measure(&loaded.map, true);
    scenario_destroy(&loaded);
}
