/* Paths, edits and matrices, in one process. */
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "tests/bench/bench.h"
#include "tests/bench/tcod.h"
#include "tests/support/rig.h"

enum { SAMPLED_QUERIES = 200, REPEATS = 5 };

/* For each query, the median of some runs. */
static double job_seconds(yard_engine *offline, const scenario *loaded, const char *fields,
                          size_t stride, size_t runs)
{
    double seconds[REPEATS];
    for (size_t run = 0; run < runs; run++)
        seconds[run] = offline_job(offline, scenario_job(loaded, "path", fields, stride));
    return quantile(seconds, runs, 0.5) / ceil((double)loaded->step_count / (double)stride);
}

static void find_all(rig *engine, const scenario *loaded)
{
    for (size_t i = 0; i < loaded->step_count; i++)
        if (loaded->steps[i].length >= 0)
            rig_path(engine, (yard_path_query){.from = loaded->steps[i].from,
                                               .goal.to = loaded->steps[i].to});
}

static double paths_per_reach(const scenario *loaded)
{
    enum { REACH_REPEATS = 50 };
    rig engine = rig_create_for(&loaded->map);
    double began = cpu_now();
    find_all(&engine, loaded);
    double path_seconds = cpu_now() - began;
    size_t reachable = 0;
    began = cpu_now();
    for (size_t i = 0; i < REACH_REPEATS * loaded->step_count; i++) {
        const scenario_step *step = &loaded->steps[i % loaded->step_count];
        reachable += yard_nav_reach(engine.nav, step->from, step->to) == YARD_OK;
    }
    double reach_seconds = (cpu_now() - began) / REACH_REPEATS;
    rig_destroy(&engine);
    return reachable > 0 ? path_seconds / reach_seconds : NAN;
}

static double bytes_per_cell(const grid *map)
{
    rig engine = rig_create_for(map);
    double bytes = (double)yard_cache_read_stats(engine.cache).bytes;
    rig_destroy(&engine);
    return bytes / (double)grid_area(map);
}

void bench_paths(const char *path)
{
    puts(
        "| Map | Build, ms | `fast`, µs | A*, µs | A* / `fast` | libtcod / `fast` | A* / `exact` | "
        "`fast` / `reach` | Bytes a cell |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    glob_t files = scenario_files(path, "*.map.scen");
    for (size_t file = 0; file < files.gl_pathc; file++) {
        scenario loaded = scenario_read(files.gl_pathv[file]);
        size_t stride = stride_for(&loaded, SAMPLED_QUERIES);
        yard_engine *offline = offline_with(&loaded.map);
        double build = job_seconds(offline, &loaded, "", loaded.step_count, 1);
        double fast = job_seconds(offline, &loaded, "", 1, REPEATS);
        double exact = job_seconds(offline, &loaded, ",\"mode\":\"exact\"", stride, 1);
        double astar = astar_seconds(&loaded, stride);
        printf("| %s | %.0f | %.1f | %.0f | %.0f | %.0f | %.1f | %.0f | %.1f |\n", loaded.name,
               build * 1e3, fast * 1e6, astar * 1e6, astar / fast,
               tcod_astar_seconds(&loaded, 5 * stride) / fast, astar / exact,
               paths_per_reach(&loaded), bytes_per_cell(&loaded.map));
        yard_engine_destroy(offline);
        scenario_destroy(&loaded);
    }
    globfree(&files);
}

typedef struct {
    double mean, worst; /* percent */
} excess;

static excess measure_excess(const scenario *loaded)
{
    rig engine = rig_create_for(&loaded->map);
    excess found = {0};
    double count = 0;
    for (const scenario_step *step = loaded->steps; step < loaded->steps + loaded->step_count;
         step++) {
        if (step->length <= 0)
            continue;
        double cost =
            rig_path(&engine, (yard_path_query){.from = step->from, .goal.to = step->to}).cost;
        double percent =
            scenario_length_matches(step->length, cost) ? 0 : 100 * (cost / step->length - 1);
        found = (excess){found.mean + percent, fmax(found.worst, percent)};
        count++;
    }
    rig_destroy(&engine);
    return (excess){found.mean / count, found.worst};
}

void bench_excess(const char *path)
{
    puts("| Map | Mean, % | Worst, % | Moved: highest mean, % | Moved: worst, % "
         "|\n|---|--:|--:|--:|--:|");
    glob_t files = scenario_files(path, "*.map.scen");
    rng random = {1};
    for (size_t file = 0; file < files.gl_pathc; file++) {
        excess moved = {0};
        for (unsigned mirrors = 0; mirrors < 8; mirrors++) {
            scenario loaded = scenario_read(files.gl_pathv[file]);
            scenario_transform(&loaded, mirrors, rng_cell(&random, (yard_rect){0, 0, 32, 32}));
            excess found = measure_excess(&loaded);
            moved = (excess){fmax(moved.mean, found.mean), fmax(moved.worst, found.worst)};
            scenario_destroy(&loaded);
        }
        scenario loaded = scenario_read(files.gl_pathv[file]);
        excess found = measure_excess(&loaded);
        printf("| %s | %.2f | %.1f | %.2f | %.1f |\n", loaded.name, found.mean, found.worst,
               moved.mean, moved.worst);
        scenario_destroy(&loaded);
    }
    globfree(&files);
}

/* Walls go up on free ground and stay, and each is followed by one of the longest queries. */
void bench_edits(const char *path)
{
    enum { EDITS = 500 };
    scenario loaded = scenario_read(path);
    yard_engine *offline = offline_with(&loaded.map);
    job_seconds(offline, &loaded, "", loaded.step_count, 1);
    rng random = {1};
    double seconds[EDITS];
    double sum = 0;
    for (size_t i = 0; i < EDITS; i++) {
        yard_absolute_cell corner = grid_random_free_cell(&loaded.map, &random);
        char *edit = wall_body((yard_rect){corner.x, corner.y, 8, 8}, 0);
        double began = cpu_now();
        if (!yard_engine_edit(offline, edit, NULL, 0).ok)
            die("an edit failed");
        seconds[i] = cpu_now() - began;
        free(edit);
        scenario one = {.steps = &loaded.steps[loaded.step_count - 1 - i % 100], .step_count = 1};
        sum += seconds[i] += job_seconds(offline, &one, "", 1, 1);
    }
    double astar = astar_seconds(&loaded, stride_for(&loaded, SAMPLED_QUERIES));
    printf("%s: an 8 x 8 edit and a long path take %.0f µs (p99 %.0f), 1/%.0f of a mean A* query\n",
           loaded.name, sum / EDITS * 1e6, quantile(seconds, EDITS, 0.99) * 1e6,
           astar / (sum / EDITS));
    yard_engine_destroy(offline);
    scenario_destroy(&loaded);
}

typedef struct {
    rig engine;
    const scenario *loaded;
    pthread_t thread;
} runner;

static void *run_queries(void *argument)
{
    runner *self = argument;
    for (int round = 0; round < 2 * REPEATS; round++)
        find_all(&self->engine, self->loaded);
    return NULL;
}

static double rate_with(runner *runners, int count)
{
    double began = wall_now();
    for (int i = 0; i < count; i++)
        pthread_create(&runners[i].thread, NULL, run_queries, &runners[i]);
    for (int i = 0; i < count; i++)
        pthread_join(runners[i].thread, NULL);
    return count / (wall_now() - began);
}

void bench_threads(const char *path)
{
    scenario loaded = scenario_read(path);
    runner runners[2] = {{.engine = rig_create_for(&loaded.map), .loaded = &loaded}};
    runners[1] = runners[0];
    runners[1].engine.searcher = yard_searcher_create();
    double ratios[REPEATS];
    for (int run = 0; run < REPEATS; run++)
        ratios[run] = rate_with(runners, 2) / rate_with(runners, 1);
    printf("%s: two threads find %.2f times as many paths as one\n", loaded.name,
           quantile(ratios, REPEATS, 0.5));
    yard_searcher_destroy(runners[1].engine.searcher);
    rig_destroy(&runners[0].engine);
    scenario_destroy(&loaded);
}

void bench_matrix(const char *path)
{
    enum { ENDS = 256 };
    scenario loaded = scenario_read(path);
    yard_engine *offline = offline_with(&loaded.map);
    rng random = {1};
    yard_absolute_cell ends[2][ENDS];
    for (size_t i = 0; i < 2 * (size_t)ENDS; i++)
        ends[i / ENDS][i % ENDS] = grid_random_free_cell(&loaded.map, &random);
    scenario pairs = {.step_count = (size_t)ENDS * ENDS};
    pairs.steps = must_allocate(pairs.step_count, sizeof *pairs.steps);
    for (size_t i = 0; i < pairs.step_count; i++)
        pairs.steps[i] = (scenario_step){.from = ends[0][i / ENDS], .to = ends[1][i % ENDS]};
    double singly = job_seconds(offline, &pairs, ",\"output\":\"cost\"", 1, 3) * ENDS * ENDS;

    double seconds[REPEATS];
    for (int run = 0; run < REPEATS; run++) {
        body request;
        body_begin(&request, "matrix", ",\"sources\":[");
        for (size_t i = 0; i < 2 * (size_t)ENDS; i++) {
            fputs(i == ENDS ? "],\"targets\":[" : "", request.out);
            body_add_cell(&request, i % ENDS, ends[i / ENDS][i % ENDS]);
        }
        seconds[run] = offline_job(offline, body_end(&request, "]"));
    }
    double matrix = quantile(seconds, REPEATS, 0.5);
    printf("%s: a 256 x 256 matrix takes %.1f ms, 1/%.0f of the same pairs as cost queries\n",
           loaded.name, matrix * 1e3, singly / matrix);
    free(pairs.steps);
    yard_engine_destroy(offline);
    scenario_destroy(&loaded);
}
