/* Flow fields over floors, in the engine alone. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "maps/cache/nav_data_internal.h"
#include "maps/query/field/field.h"
#include "tests/bench/bench.h"
#include "tests/bench/trips.h"

enum { GOALS = 9, WINDOW = 64, FLIGHT = 30 };

static const struct {
    const char *name;
    yard_field_query query;
    bool is_window;
} kinds[] = {
    {"`direction`, 64 × 64", .is_window = true},
    {"`direction`", .is_window = false},
    {"`cost`", .query = {.format = YARD_FIELD_COST}},
    {"`direction`, `exact`", .query = {.mode = YARD_MODE_EXACT}},
    {"`heading`", .query = {.format = YARD_FIELD_HEADING}},
    {"`direction`, `partial`", .query = {.partial = true}},
    {"`away_from` by 30, 64 × 64", {.goal = {.kind = YARD_GOAL_AWAY, .distance = FLIGHT}}, true},
};

/* Solves a field in a cache of its own, and reads a region of one floor. Returns the CPU time. */
static double read_field(rig *engine, const yard_field_query *query, yard_rect region,
                         int32_t floor, uint8_t *cells, size_t *bytes)
{
    yard_field_cache *cache = yard_field_cache_create(RIG_BUDGET_BYTES);
    yard_field *field;
    bool was_cached;
    const double began = cpu_now();
    MUST(yard_field_open(cache, engine->nav, engine->searcher, query, &field, &was_cached));
    MUST(yard_field_read_region(field, engine->nav, region, floor, cells, (yard_stop){0}));
    const double seconds = cpu_now() - began;
    *bytes = yard_field_cache_read_stats(cache).bytes;
    yard_field_close(field);
    yard_field_cache_destroy(cache);
    return seconds;
}

static void measure_times(rig *engine, const yard_path_query *trips, uint8_t *cells)
{
    const yard_rect bounds = engine->nav->grid->bounds;
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        double seconds[GOALS];
        size_t bytes = 0;
        for (size_t i = 0; i < GOALS; i++) {
            yard_field_query query = kinds[kind].query;
            const yard_absolute_cell at = trips[i].from;
            query.goal.to = query.goal.kind == YARD_GOAL_AWAY ? at : trips[i].goal.to;
            const yard_rect window = {at.x - WINDOW / 2, at.y - WINDOW / 2, WINDOW, WINDOW};
            const yard_rect region =
                kinds[kind].is_window ? yard_rect_overlap(window, bounds) : bounds;
            seconds[i] = read_field(engine, &query, region, at.floor, cells, &bytes);
        }
        printf("| %s | %.2f | %.2f |\n", kinds[kind].name, quantile(seconds, GOALS, 0.5) * 1e3,
               (double)bytes / 1e6);
    }
}

/* Over the cells of the floor on which each trip starts. */
static void measure_excess(rig *engine, const yard_path_query *trips, uint8_t *cells[2])
{
    const yard_rect bounds = engine->nav->grid->bounds;
    double sum = 0;
    double worst = 0;
    size_t count = 0;
    for (size_t i = 0; i < GOALS; i++) {
        for (int is_exact = 0; is_exact < 2; is_exact++) {
            const yard_field_query query = {.goal.to = trips[i].goal.to,
                                            .mode = is_exact ? YARD_MODE_EXACT : YARD_MODE_FAST,
                                            .format = YARD_FIELD_COST};
            size_t bytes;
            read_field(engine, &query, bounds, trips[i].from.floor, cells[is_exact], &bytes);
        }
        for (size_t at = 0; at < yard_rect_area(bounds) * sizeof(float); at += sizeof(float)) {
            const double least = yard_stored_cost(cells[1] + at);
            const double said = yard_stored_cost(cells[0] + at);
            if (isinf(least) != isinf(said))
                die("a fast field and an exact one differ in what they reach");
            if (isinf(least) || least == 0)
                continue;
            sum += said / least - 1;
            worst = fmax(worst, said / least - 1);
            count++;
        }
    }
    printf("\nA fast `cost` is %.2f%% too high on average, and %.1f%% at worst.\n",
           100 * sum / (double)count, 100 * worst);
}

void bench_floor_fields(const char *path)
{
    yard_snapshot *world = read_world(path);
    rig engine = rig_create((yard_cache_options){.budget_bytes = 8 * RIG_BUDGET_BYTES});
    rig_show(&engine, world);
    yard_path_query *trips = choose_trips(&engine, GOALS, 1);
    const size_t area = yard_rect_area(engine.nav->grid->bounds);
    uint8_t *cells[2] = {must_allocate(area, sizeof(float)), must_allocate(area, sizeof(float))};
    puts("Each is solved with an empty field cache, and read on one floor.\n\n"
         "| Field | Median CPU, ms | Cached, MB |\n|---|--:|--:|");
    measure_times(&engine, trips, cells[0]);
    measure_excess(&engine, trips, cells);
    free(cells[0]);
    free(cells[1]);
    free(trips);
    rig_destroy(&engine);
    yard_snapshot_release(world);
}
