/* A simulated army. Each tick a wall goes up, every squad asks for its units' directions, and the
 * units take a step. */
#include <stdlib.h>
#include <string.h>

#include "tests/bench/bench.h"
#include "tests/bench/service.h"

enum { SQUADS = 50, SQUAD_UNITS = 400, TICKS = 100 };

typedef struct {
    yard_absolute_cell target, units[SQUAD_UNITS];
} squad;

static void ask_directions(pathyard_client *client, squad *troops)
{
    body request;
    body_begin(&request, "field", ",\"at\":[");
    for (size_t i = 0; i < SQUAD_UNITS; i++)
        body_add_cell(&request, i, troops->units[i]);
    fprintf(request.out, "],\"queries\":[{\"to\":[%d,%d]}]", troops->target.x, troops->target.y);
    char *text = body_end(&request, "");
    yard_client_send(client, YARD_STREAM_JOBS, text, (yard_bytes){0}, troops);
    free(text);
}

/* Returns how many units moved. A squad whose target has been built on gets no values. */
static size_t march(const grid *map, pathyard_result *result)
{
    squad *troops = pathyard_result_user(result);
    char *next = strstr(pathyard_result_json(result), "\"values\":");
    size_t moved = 0;
    for (size_t i = 0; next && i < SQUAD_UNITS; i++) {
        unsigned long direction = strtoul(strpbrk(next, "[,") + 1, &next, 10);
        if (direction >= YARD_DIRECTIONS)
            continue;
        troops->units[i] = cell_moved(troops->units[i], (unsigned)direction, 1);
        if (!grid_at(map, troops->units[i]))
            die("a unit walked into a wall");
        moved++;
    }
    pathyard_result_free(result);
    return moved;
}

void bench_army(const char *path)
{
    scenario loaded = scenario_read(path);
    grid *map = &loaded.map;
    rng random = {1};
    squad *squads = must_allocate(SQUADS, sizeof *squads);
    for (squad *troops = squads; troops < squads + SQUADS; troops++) {
        troops->target = grid_random_free_cell(map, &random);
        for (size_t i = 0; i < SQUAD_UNITS; i++)
            troops->units[i] = grid_random_free_cell(map, &random);
    }
    service running = service_start(map);
    double ticks[TICKS];
    size_t moved = 0;
    double cpu_before = service_cpu(&running);
    for (int tick = 0; tick < TICKS; tick++) {
        double began = wall_now();
        yard_absolute_cell corner = grid_random_free_cell(map, &random);
        yard_rect wall = {corner.x, corner.y, tick % 2 ? 16 : 2, tick % 2 ? 2 : 16};
        grid_fill(map, wall, 0);
        service_round_trip(running.client, YARD_STREAM_EDITS, wall_body(wall, 0));
        for (int i = 0; i < SQUADS; i++)
            ask_directions(running.client, &squads[i]);
        for (int i = 0; i < SQUADS; i++)
            moved += march(map, service_receive(running.client));
        ticks[tick] = wall_now() - began;
    }
    double cpu = (service_cpu(&running) - cpu_before) / TICKS;
    printf("%s: a tick takes %.0f ms of worker CPU and %.0f ms in all (p99 %.0f); %zu of %d units "
           "move\n",
           loaded.name, cpu * 1e3, quantile(ticks, TICKS, 0.5) * 1e3,
           quantile(ticks, TICKS, 0.99) * 1e3, moved / TICKS, SQUADS * SQUAD_UNITS);
    service_stop(&running);
    free(squads);
    scenario_destroy(&loaded);
}
