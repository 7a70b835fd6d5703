/* Updates sent for simulated walkers, with and without their routes. */
#include <stdlib.h>

#include "tests/bench/bench.h"
#include "tests/support/rig.h"
#include "tests/support/walker.h"

enum { WALKS = 200 };

static void count_updates(rig *engine, const scenario *loaded, double noise, double threshold)
{
    size_t updates[2] = {0};
    double worst = 0;
    for (size_t i = 0; i < loaded->step_count; i += stride_for(loaded, WALKS)) {
        yard_path_query query = {.from = loaded->steps[i].from,
                                 .goal.to = loaded->steps[i].to,
                                 .mode = YARD_MODE_ANY_ANGLE,
                                 .turn_radius = 2};
        yard_path path;
        if (yard_path_find(engine->nav, engine->searcher, &query, &path) != YARD_OK)
            continue;
        yard_point *points = calloc(path.point_count, sizeof *points);
        for (size_t at = 0; at < path.point_count; at++)
            points[at] = yard_point_coordinates(path.plane_points[at]);
        for (size_t knows_route = 0; knows_route < 2; knows_route++) {
            rng random = {i};
            walker person = walker_start(points, path.point_count, noise, &random);
            updates[knows_route] += walker_count_updates(person, knows_route, threshold, &worst);
        }
        free(points);
    }
    printf("%9.2f %6.2f %15zu %8zu %6.0f%% %12.4f\n", threshold, noise, updates[0], updates[1],
           100 - 100.0 * (double)updates[1] / (double)updates[0], worst);
}

void bench_walkers(const char *path)
{
    static const double noises[] = {0, 0.05, 0.1, 0.2, 0.4};
    static const double thresholds[] = {0.5, 1, 2};
    scenario loaded = scenario_read(path);
    rig engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
    yard_snapshot *world = grid_to_snapshot(&loaded.map);
    rig_show_for(&engine, world, YARD_MODE_ANY_ANGLE);
    puts("threshold  noise  dead reckoning   hybrid  saved  worst error");
    for (size_t t = 0; t < COUNT_OF(thresholds); t++)
        for (size_t n = 0; n < COUNT_OF(noises); n++)
            count_updates(&engine, &loaded, noises[n], thresholds[t]);
    yard_snapshot_release(world);
    rig_destroy(&engine);
    scenario_destroy(&loaded);
}
