/* The time of `diff` on simulated worlds for which nothing has been built. */
#include <stdlib.h>

#include "maps/world/layout.h"
#include "tests/bench/bench.h"
#include "tests/support/simulated.h"

enum { SMALL_SIDE = 512, LAYER_SIDE = 512, MAX_REPEATS = 101, SCATTERED = 100 };

typedef struct {
    yard_engine *engine;
    yard_rect bounds;
    rng random;
    uint8_t *layer;
} scene;

static void edit(const scene *self, char *request, const void *data, size_t size)
{
    if (!yard_engine_edit(self->engine, request, data, size).ok)
        die("an edit was refused: %s", request);
    free(request);
}

static void change(const scene *self, const char *changes, const void *data, size_t size)
{
    body request;
    body_begin(&request, "world.edit", ",\"changes\":[");
    fputs(changes, request.out);
    edit(self, body_end(&request, "]"), data, size);
}

static void build_one(scene *self)
{
    edit(self, wall_body((yard_rect){200, 200, 4, 4}, 0), NULL, 0);
}

static void build_many(scene *self)
{
    for (int i = 0; i < SCATTERED; i++) {
        yard_absolute_cell at = rng_cell(&self->random, self->bounds);
        edit(self, wall_body((yard_rect){at.x, at.y, 4, 4}, 0), NULL, 0);
    }
}

static void redraw_layer(scene *self, int32_t side)
{
    for (int32_t y = 0; y < side; y++)
        for (int32_t x = 0; x < side; x++)
            self->layer[y * LAYER_SIDE + x] = (uint8_t)rng_between(&self->random, 0, 9);
    change(self,
           "{\"do\":\"area\",\"name\":\"threat\",\"rect\":[0,0,512,512],\"penalty\":\"data\"}",
           self->layer, (size_t)LAYER_SIDE * LAYER_SIDE);
}

static void replace_layer(scene *self)
{
    redraw_layer(self, LAYER_SIDE);
}

static void replace_corner(scene *self)
{
    redraw_layer(self, YARD_TILE);
}

static void enlarge_unit(scene *self)
{
    change(self, "{\"do\":\"profile\",\"name\":\"default\",\"size\":2}", NULL, 0);
}

static const struct {
    const char *name;
    void (*apply)(scene *self);
} cases[] = {
    {"a wall of 4 x 4", build_one},          {"100 such walls", build_many},
    {"a layer of 512 x 512", replace_layer}, {"32 x 32 of that layer", replace_corner},
    {"the profile's size", enlarge_unit},
};

/* The median CPU time, of as many runs as fit in a fifth of a second. */
static double diff_seconds(const scene *self, const char *since)
{
    double times[MAX_REPEATS];
    size_t count = 0;
    double began = cpu_now();
    while (count < MAX_REPEATS && cpu_now() - began < 0.2) {
        body request;
        body_begin(&request, "diff", "");
        fprintf(request.out, ",\"since\":\"%s\"", since);
        times[count++] = offline_job(self->engine, body_end(&request, ""));
    }
    return quantile(times, count, 0.5);
}

static void measure(int32_t side, double seconds[COUNT_OF(cases)])
{
    scene self = {.bounds = {0, 0, side, side}, .random = {1}};
    grid map = simulated_map(LAND_BIOMES, self.bounds, &self.random);
    self.engine = offline_with(&map);
    self.layer = must_allocate(LAYER_SIDE, LAYER_SIDE);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        yard_engine_reply info = yard_engine_job(self.engine, "{\"op\":\"info\",\"world\":\"w\"}");
        json_auto_t *reply = json_loads(info.json, 0, NULL);
        cases[i].apply(&self);
        seconds[i] = diff_seconds(&self, json_string_value(json_object_get(reply, "version")));
    }
    free(self.layer);
    yard_engine_destroy(self.engine);
    grid_destroy(&map);
}

void bench_diff(const char *side)
{
    int32_t large_side = (int32_t)strtol(side, NULL, 10);
    if (large_side < SMALL_SIDE || large_side > YARD_MAX_SIDE)
        die("the side must be from %d to %d", SMALL_SIDE, YARD_MAX_SIDE);
    double small[COUNT_OF(cases)];
    double large[COUNT_OF(cases)];
    measure(SMALL_SIDE, small);
    measure(large_side, large);
    printf("%-24s %12d %12d    ratio\n", "changed, by side", SMALL_SIDE, large_side);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        printf("%-24s %9.3f ms %9.3f ms %8.1f\n", cases[i].name, 1e3 * small[i], 1e3 * large[i],
               large[i] / small[i]);
}
