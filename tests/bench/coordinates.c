/* Smooth paths between true positions, beside those between the cells under them. Both are timed
 * from the request's text to the reply's, in turns. */
#include <stdlib.h>

#include "maps/base/random.h"
#include "tests/bench/bench.h"

enum { RUNS = 9, QUERIES = 500 };
#define CELL_SIZE 0.3
#define OFFSET 1000.0

/* Anywhere in the cell, with all the digits that a game's doubles have. */
static void add_position(body *request, const char *key, yard_absolute_cell cell, uint64_t *seed)
{
    double x = cell.x + yard_random_share(seed);
    double y = cell.y + yard_random_share(seed);
    fprintf(request->out, "\"%s\":[%.17g,%.17g]", key, OFFSET + x * CELL_SIZE,
            OFFSET + y * CELL_SIZE);
}

static char *world_job(const scenario *loaded, size_t stride, uint64_t *seed)
{
    body request;
    body_begin(&request, "path", ",\"coordinates\":\"world\",\"queries\":[");
    for (size_t i = 0; i < loaded->step_count; i += stride) {
        fputs(i ? ",{" : "{", request.out);
        add_position(&request, "from", loaded->steps[i].from, seed);
        fputc(',', request.out);
        add_position(&request, "to", loaded->steps[i].to, seed);
        fputc('}', request.out);
    }
    return body_end(&request, "]");
}

static double time_job(yard_engine *offline, const scenario *queries, size_t stride, uint64_t *seed)
{
    return offline_job(offline,
                       seed ? world_job(queries, stride, seed)
                            : scenario_job(queries, "path", ",\"output\":\"smooth\"", stride));
}

/* The mean for a path. They are in cells if `seed` is NULL. */
static double time_paths(yard_engine *offline, const scenario *loaded, bool is_batch,
                         uint64_t *seed)
{
    size_t stride = stride_for(loaded, QUERIES);
    size_t count = (loaded->step_count + stride - 1) / stride;
    double seconds = is_batch ? time_job(offline, loaded, stride, seed) : 0;
    for (size_t i = 0; !is_batch && i < loaded->step_count; i += stride)
        seconds +=
            time_job(offline, &(scenario){.steps = &loaded->steps[i], .step_count = 1}, 1, seed);
    return seconds / (double)count;
}

static void compare(yard_engine *offline, const scenario *loaded, bool is_batch)
{
    double in_cells[RUNS];
    double ratios[RUNS];
    for (int run = 0; run < RUNS; run++) {
        in_cells[run] = time_paths(offline, loaded, is_batch, NULL);
        ratios[run] = time_paths(offline, loaded, is_batch, &(uint64_t){1}) / in_cells[run];
    }
    printf(" %.1f | %.2f |", 1e6 * quantile(in_cells, RUNS, 0.5), quantile(ratios, RUNS, 0.5));
}

void bench_coordinates(const char *path)
{
    puts("| Map | In cells, µs a path in a batch | World, times that | In cells, µs a lone path | "
         "World, times that |\n|---|--:|--:|--:|--:|");
    glob_t files = scenario_files(path, "*.map.scen");
    for (size_t i = 0; i < files.gl_pathc; i++) {
        scenario loaded = scenario_read(files.gl_pathv[i]);
        yard_engine *offline = offline_with(&loaded.map);
        body create;
        body_begin(&create, "world.create", ",\"replace\":true");
        fprintf(create.out, ",\"width\":%d,\"height\":%d,\"cell_size\":%g,\"offset\":[%g,%g]",
                loaded.map.bounds.width, loaded.map.bounds.height, CELL_SIZE, OFFSET, OFFSET);
        char *text = body_end(&create, "");
        if (!yard_engine_edit(offline, text, loaded.map.terrain, grid_area(&loaded.map)).ok)
            die("cannot create the world");
        free(text);
        printf("| %s |", loaded.name);
        compare(offline, &loaded, true);
        compare(offline, &loaded, false);
        putchar('\n');
        yard_engine_destroy(offline);
        scenario_destroy(&loaded);
    }
    globfree(&files);
}
