/* The time to plan a formation of 1,000 simulated units beside that for 100. */
#include <stdlib.h>

#include "maps/cache/variant.h"
#include "maps/crowd/formation/formation.h"
#include "maps/query/probes/probes.h"
#include "tests/bench/bench.h"
#include "tests/support/rig.h"
#include "tests/support/simulated.h"

enum { FEW = 100, MANY = 1000, LARGEST = 3, MARCHES = 7, REPEATS = 3, CELLS_PER_UNIT = 12 };

typedef struct {
    const grid *map;
    yard_snapshot *world;
    rig engine; /* which shows the world to the largest unit */
    yard_absolute_cell from, to;
    bool is_mixed;
} trial;

/* One in 20 has size 3, and four have size 2. They stand at random within a walk of the start. */
static void make_camp(const trial *own, yard_formation_unit *units, size_t count, rng *random)
{
    yard_range_cell *cells = NULL;
    size_t found = 0;
    for (int radius = 8; found < CELLS_PER_UNIT * count && radius < 4096; radius += radius / 8) {
        free(cells);
        MUST(yard_range_find(own->engine.nav, own->engine.searcher, own->from, radius, &cells,
                             &found));
    }
    for (size_t i = 0; i < count; i++) {
        const size_t kind = own->is_mixed ? i % 20 : 5;
        units[i] = (yard_formation_unit){cells[rng_between(random, 0, (int32_t)found - 1)].cell,
                                         .size = 1 + (kind < 5) + (kind < 1),
                                         .role = (kind >= 5) + (kind >= 15), .speed = 3};
    }
    free(cells);
}

/* The least CPU time of a few, so that the search structures are built. */
static double time_plan(const trial *own, size_t count, rng *random)
{
    yard_formation_unit units[MANY];
    make_camp(own, units, count, random);
    const yard_formation_request request = {.units = units,
                                            .unit_count = count,
                                            .profile = &yard_default_profile,
                                            .to = own->to,
                                            .gap = 1};
    double min = INFINITY;
    for (int i = 0; i < REPEATS; i++) {
        yard_formation formation;
        const double began = cpu_now();
        MUST(yard_formation_plan(own->engine.cache, own->world, own->engine.searcher, &request,
                                 &formation));
        min = fmin(min, cpu_now() - began);
        yard_formation_clear(&formation);
    }
    return min;
}

/* Between random cells that are from `near` to twice that apart. */
static void choose_ends(trial *own, double near, rng *random)
{
    for (int tries = 0; tries < 100000; tries++) {
        own->from = grid_random_free_cell(own->map, random);
        own->to = grid_random_free_cell(own->map, random);
        const double apart =
            yard_length((yard_point){own->to.x - own->from.x, own->to.y - own->from.y});
        if (apart >= near && apart <= 2 * near &&
            yard_nav_reach(own->engine.nav, own->from, own->to) == YARD_OK)
            return;
    }
    die("the map has no such march");
}

static void print_rows(const char *name, const grid *map, double near)
{
    trial own = {map, grid_to_snapshot(map),
                 rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES})};
    const yard_profile_variant largest = {&yard_default_profile, LARGEST};
    MUST(yard_nav_open_variant(own.engine.cache, own.world, largest, (yard_nav_spec){0},
                               &own.engine.nav));
    for (int kinds = 0; kinds < 2; kinds++) {
        rng random = {1};
        double few = 0;
        double many = 0;
        double worst = 0;
        own.is_mixed = kinds == 0;
        for (int i = 0; i < MARCHES; i++) {
            choose_ends(&own, near, &random);
            const double times[2] = {time_plan(&own, FEW, &random), time_plan(&own, MANY, &random)};
            few += times[0];
            many += times[1];
            worst = fmax(worst, times[1] / times[0]);
        }
        printf("| %s | %s | %.1f | %.1f | %.1f | %.1f |\n", name, own.is_mixed ? "Mixed" : "Alike",
               few * 1e3 / MARCHES, many * 1e3 / MARCHES, many / few, worst);
    }
    yard_snapshot_release(own.world);
    rig_destroy(&own.engine);
}

void bench_march_scale(const char *path)
{
    scenario loaded = scenario_read(path);
    const yard_rect bounds = {0, 0, 512, 512};
    grid open = grid_create(bounds, 1);
    grid roads = simulated_map(LAND_ROADS, bounds, &(rng){1});
    puts("| Ground | Units | 100, ms | 1,000, ms | Ratio | Worst ratio |\n"
         "|---|---|--:|--:|--:|--:|");
    print_rows(loaded.name, &loaded.map, 300);
    print_rows("Open", &open, 300);
    print_rows("Open, a short move", &open, 10);
    print_rows("Roads", &roads, 300);
    grid_destroy(&open);
    grid_destroy(&roads);
    scenario_destroy(&loaded);
}
