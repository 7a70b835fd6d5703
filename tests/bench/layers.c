/* Replacing a simulated threat map and finding paths on it, as a cost layer and as JSON areas. */
#include <stdlib.h>
#include <string.h>

#include "tests/bench/bench.h"
#include "tests/support/rng.h"

enum { PATHS = 100, ROUNDS = 7, BLOBS = 40, CORNER = 64, HOUSE_SPACING = 900, AREA_SIDE = 4 };

typedef enum { BLOBS_MOVING, NOISE } threat_kind;

typedef struct {
    threat_kind kind;
    bool is_corner, is_json;
    const char *mode;
} trial;

static void add_blob(uint8_t *threat, int32_t side, yard_absolute_cell centre, int32_t radius)
{
    yard_rect box =
        yard_rect_overlap(yard_rect_grown(yard_rect_of(yard_coordinates(centre)), radius),
                          (yard_rect){0, 0, side, side});
    for (int32_t y = box.y; y < box.y + box.height; y++) {
        for (int32_t x = box.x; x < box.x + box.width; x++) {
            int32_t inside =
                radius * radius - (x - centre.x) * (x - centre.x) - (y - centre.y) * (y - centre.y);
            double share = yard_max(inside, 0) / (double)(radius * radius);
            uint8_t *cell = &threat[y * side + x];
            *cell = (uint8_t)yard_min(*cell + (int32_t)(30 * share * share), UINT8_MAX);
        }
    }
}

/* Blobs are 48 to 128 cells across, peak at 30, and move two cells a round. */
static void draw_threat(uint8_t *threat, int32_t side, threat_kind kind, int round)
{
    rng random = {kind == NOISE ? (uint64_t)round + 1 : 1};
    memset(threat, 0, (size_t)side * (size_t)side);
    for (int32_t i = 0; kind == NOISE && i < side * side; i++)
        threat[i] = (uint8_t)rng_between(&random, 0, 255);
    for (int blob = 0; kind == BLOBS_MOVING && blob < BLOBS * side / 512 * side / 512; blob++) {
        yard_absolute_cell centre = blob == 0 ? (yard_absolute_cell){CORNER / 4, CORNER / 2}
                                              : rng_cell(&random, (yard_rect){0, 0, side, side});
        centre.x += blob % 2 ? -2 * round : 2 * round;
        add_blob(threat, side, centre, rng_between(&random, 24, 64));
    }
}

/* An area for each small square, with the threat at its middle. So they are coarser than the layer.
 * They are sent only for the part that has changed. */
static void add_areas(body *request, const uint8_t *threat, int32_t side, int32_t changed)
{
    for (int32_t y = 0; y < changed; y += AREA_SIDE)
        for (int32_t x = 0; x < changed; x += AREA_SIDE)
            fprintf(request->out,
                    "%s{\"do\":\"area\",\"name\":\"%d/%d\",\"rect\":[%d,%d,%d,%d],\"penalty\":%d}",
                    x || y ? "," : "", x, y, x, y, AREA_SIDE, AREA_SIDE,
                    threat[(y + AREA_SIDE / 2) * side + x + AREA_SIDE / 2]);
}

static double send_threat(yard_engine *offline, const trial *how, const uint8_t *threat,
                          int32_t side, int32_t changed, size_t *bytes)
{
    body request;
    body_begin(&request, "world.edit", ",\"changes\":[");
    if (how->is_json)
        add_areas(&request, threat, side, changed);
    else
        fprintf(request.out,
                "{\"do\":\"area\",\"name\":\"threat\",\"rect\":[0,0,%d,%d],\"penalty\":\"data\"}",
                side, side);
    char *text = body_end(&request, "]");
    size_t data_size = how->is_json ? 0 : (size_t)(side * side);
    *bytes = strlen(text) + data_size;
    double began = cpu_now();
    yard_engine_reply reply = yard_engine_edit(offline, text, data_size ? threat : NULL, data_size);
    double seconds = cpu_now() - began;
    if (!reply.ok)
        die("%s", reply.json);
    free(text);
    return seconds;
}

static char *paths_job(const grid *map, const char *mode)
{
    rng random = {2};
    body request;
    body_begin(&request, "path", "");
    fprintf(request.out, ",\"mode\":\"%s\",\"queries\":[", mode);
    for (size_t i = 0; i < PATHS; i++) {
        scenario_step step = {.from = grid_random_free_cell(map, &random)};
        step.to = grid_random_free_cell(map, &random);
        body_add_pair(&request, i, &step);
    }
    return body_end(&request, "]");
}

static void run_trial(const grid *map, trial how)
{
    int32_t side = map->bounds.width;
    uint8_t *threat = malloc(grid_area(map));
    uint8_t *fresh = malloc(grid_area(map));
    if (!threat || !fresh)
        die("out of memory");
    yard_engine *offline = offline_with(map);
    double edits[ROUNDS + 1], firsts[ROUNDS + 1], agains[ROUNDS + 1];
    size_t bytes = 0;
    for (int round = 0; round <= ROUNDS; round++) { /* the first is not counted */
        int32_t changed = how.is_corner && round > 0 ? CORNER : side;
        draw_threat(fresh, side, how.kind, round);
        for (int32_t y = 0; y < changed; y++)
            memcpy(threat + y * side, fresh + y * side, (size_t)changed);
        edits[round] = send_threat(offline, &how, threat, side, changed, &bytes);
        firsts[round] = offline_job(offline, paths_job(map, how.mode));
        agains[round] = offline_job(offline, paths_job(map, how.mode));
    }
    printf("%-6s %-7s %-6s %-6s %8.0f %8.2f %12.1f %10.1f\n", how.kind == NOISE ? "noise" : "blobs",
           how.is_corner ? "corner" : "whole", how.is_json ? "areas" : "layer", how.mode,
           (double)bytes / 1e3, 1e3 * quantile(edits + 1, ROUNDS, 0.5),
           1e3 * quantile(firsts + 1, ROUNDS, 0.5), 1e3 * quantile(agains + 1, ROUNDS, 0.5));
    yard_engine_destroy(offline);
    free(threat);
    free(fresh);
}

void bench_layers(const char *side_text)
{
    int32_t side = (int32_t)strtol(side_text, NULL, 10);
    if (side < CORNER || side % AREA_SIDE)
        die("SIDE must be a multiple of %d, and at least %d", AREA_SIDE, CORNER);
    grid map = grid_create((yard_rect){0, 0, side, side}, 1);
    rng random = {3};
    for (int32_t house = 0; house < side * side / HOUSE_SPACING; house++) {
        yard_absolute_cell at = rng_cell(&random, map.bounds);
        yard_absolute_cell size = rng_cell(&random, (yard_rect){3, 3, 10, 10});
        grid_fill(&map, (yard_rect){at.x, at.y, size.x, size.y}, 0);
    }
    printf("Median CPU ms of %d updates of a simulated threat map, with %d paths after each.\n"
           "threat changed sent   mode         kB     edit  build+paths      paths\n",
           ROUNDS, PATHS);
    for (int number = 0; number < 16; number++)
        run_trial(&map, (trial){number & 8 ? NOISE : BLOBS_MOVING, number & 4, number & 2,
                                number & 1 ? "exact" : "fast"});
    grid_destroy(&map);
}
