#include "tests/bench/bench.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tests/support/reference.h"
#include "tests/support/rig.h"

double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double cpu_now(void)
{
    return seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

double wall_now(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double quantile(double *values, size_t count, double share)
{
    qsort(values, count, sizeof *values, ascending);
    return values[(size_t)(share * (double)(count - 1))];
}

void body_begin(body *request, const char *op, const char *fields)
{
    request->out = open_memstream(&request->text, &request->size);
    if (!request->out)
        die("out of memory");
    fprintf(request->out, "{\"op\":\"%s\",\"world\":\"w\"%s", op, fields);
}

void body_add_cell(body *request, size_t index, yard_absolute_cell cell)
{
    fprintf(request->out, "%s[%d,%d]", index ? "," : "", cell.x, cell.y);
}

void body_add_pair(body *request, size_t index, const scenario_step *step)
{
    fprintf(request->out, "%s{\"from\":[%d,%d],\"to\":[%d,%d]}", index ? "," : "", step->from.x,
            step->from.y, step->to.x, step->to.y);
}

char *body_end(body *request, const char *ending)
{
    fprintf(request->out, "%s}", ending);
    fclose(request->out);
    return request->text;
}

char *scenario_job(const scenario *loaded, const char *op, const char *fields, size_t stride)
{
    body request;
    body_begin(&request, op, fields);
    fputs(",\"queries\":[", request.out);
    for (size_t i = 0; i < loaded->step_count; i += stride)
        body_add_pair(&request, i, &loaded->steps[i]);
    return body_end(&request, "]");
}

char *create_body(const grid *map)
{
    body request;
    body_begin(&request, "world.create", "");
    fprintf(request.out, ",\"width\":%d,\"height\":%d", map->bounds.width, map->bounds.height);
    return body_end(&request, "");
}

char *wall_body(yard_rect wall, int terrain)
{
    body request;
    body_begin(&request, "world.edit", ",\"changes\":[{\"do\":\"paint\"");
    fprintf(request.out, ",\"rect\":[%d,%d,%d,%d],\"terrain\":%d", wall.x, wall.y, wall.width,
            wall.height, terrain);
    return body_end(&request, "}]");
}

yard_engine *offline_with(const grid *map)
{
    yard_engine *offline =
        yard_engine_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
    char *request = create_body(map);
    if (!offline || !yard_engine_edit(offline, request, map->terrain, grid_area(map)).ok)
        die("cannot create the world");
    free(request);
    return offline;
}

yard_engine *offline_loading(const yard_map *map, size_t cache_bytes)
{
    yard_engine *offline = yard_engine_create((yard_cache_options){.budget_bytes = cache_bytes});
    if (!offline)
        die("out of memory");
    const yard_engine_reply reply = yard_engine_load(offline, "w", map);
    if (!reply.ok)
        die("cannot load the world: %s", reply.json);
    return offline;
}

double offline_job(yard_engine *offline, char *request)
{
    double began = cpu_now();
    yard_engine_reply reply = yard_engine_job(offline, request);
    double seconds = cpu_now() - began;
    if (!reply.ok)
        die("%s", reply.json);
    free(request);
    return seconds;
}

double astar_seconds(const scenario *loaded, size_t stride)
{
    reference *search = reference_create(&loaded->map);
    size_t count = 0;
    double began = cpu_now();
    for (size_t i = 0; i < loaded->step_count; i += stride, count++)
        reference_astar(search, loaded->steps[i].from, loaded->steps[i].to);
    double seconds = cpu_now() - began;
    reference_destroy(search);
    return seconds / (double)count;
}

size_t stride_for(const scenario *loaded, size_t count)
{
    return 1 + loaded->step_count / count;
}
