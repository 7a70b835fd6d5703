/* Smooth paths between true positions, beside the plain `fast` paths that they are made from. */
#include <stdlib.h>

#include "maps/cache/nav_data_internal.h"
#include "tests/bench/bench.h"
#include "tests/bench/trips.h"
#include "tests/support/disc.h"
#include "tests/support/simulated.h"

enum { TRIPS = 300, SIMULATED_SIDE = 512 };

static void report(const char *name, const grid *map, yard_grid layout, double radius)
{
    rig engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
    yard_snapshot *world = disc_world(&(disc_scene){map, layout, .radius = radius});
    rig_show(&engine, world);
    if (engine.nav->grid->component_tree->highest_cost > 0) {
        yard_path_query *trips = choose_trips(&engine, TRIPS, 1);
        trip_means best[2];
        time_trips(&engine, trips, TRIPS, best);
        free(trips);
        printf("| %s | %s | %g | %.1f | %.1f | %.2f | %.4f | %.1f |\n", name,
               yard_grid_is_hex(layout) ? "hexes" : "squares", radius, best[0].seconds * 1e6,
               best[1].seconds * 1e6, best[1].seconds / best[0].seconds,
               best[1].cost / best[0].cost, best[1].points);
    }
    rig_destroy(&engine);
    yard_snapshot_release(world);
}

void bench_smooth(const char *path)
{
    puts("| Map | Grid | Radius | Plain, µs | Smooth, µs | Times plain | Cost, times plain | "
         "Points |\n"
         "|---|---|--:|--:|--:|--:|--:|--:|");
    glob_t files = scenario_files(path, "*.map.scen");
    for (size_t i = 0; i < files.gl_pathc; i++) {
        scenario loaded = scenario_read(files.gl_pathv[i]);
        report(loaded.name, &loaded.map, YARD_GRID_SQUARE, 0);
        report(loaded.name, &loaded.map, YARD_GRID_SQUARE, 2);
        report(loaded.name, &loaded.map, YARD_GRID_ODD_R, 0);
        scenario_destroy(&loaded);
    }
    globfree(&files);
    for (land kind = LAND_ROADS; kind < LAND_COUNT; kind++) {
        grid map =
            simulated_map(kind, (yard_rect){0, 0, SIMULATED_SIDE, SIMULATED_SIDE}, &(rng){1});
        char name[64];
        snprintf(name, sizeof name, "%s (simulated)", land_name(kind));
        report(name, &map, YARD_GRID_SQUARE, 0);
        grid_destroy(&map);
    }
}

void bench_smooth_jobs(const char *path)
{
    enum { ROUNDS = 15, QUERIES = 1000 };
    static const char *const fields[] = {"", ",\"output\":\"smooth\""};
    scenario loaded = scenario_read(path);
    const size_t stride = stride_for(&loaded, QUERIES);
    const size_t count = (loaded.step_count + stride - 1) / stride;
    yard_engine *offline = offline_with(&loaded.map);
    offline_job(offline, scenario_job(&loaded, "path", "", stride));
    double seconds[2][ROUNDS];
    double ratios[ROUNDS];
    for (size_t round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < 2; i++)
            seconds[i][round] =
                offline_job(offline, scenario_job(&loaded, "path", fields[i], stride)) /
                (double)count;
        ratios[round] = seconds[1][round] / seconds[0][round];
    }
    const double worst = quantile(ratios, ROUNDS, 1);
    printf(
        "%s: a smooth path takes %.1f µs and a plain one %.1f: %.2f times, and %.2f in the worst "
        "of %d rounds\n",
        loaded.name, quantile(seconds[1], ROUNDS, 0.5) * 1e6,
        quantile(seconds[0], ROUNDS, 0.5) * 1e6, quantile(ratios, ROUNDS, 0.5), worst, ROUNDS);
    yard_engine_destroy(offline);
    scenario_destroy(&loaded);
}
