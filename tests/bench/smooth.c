/* Smooth paths between true positions, beside the plain `fast` paths that they are made from. */
#include <stdlib.h>

#include "maps/base/random.h"
#include "maps/cache/nav_data_internal.h"
#include "maps/nav/line.h"
#include "tests/bench/bench.h"
#include "tests/support/disc.h"
#include "tests/support/rig.h"
#include "tests/support/simulated.h"

enum { PAIRS = 300, RUNS = 3, SIMULATED_SIDE = 512 };

/* Anywhere within the place. */
static yard_point position_on(const yard_nav_grid *nav, yard_absolute_cell place, uint64_t *seed)
{
    const double spread = yard_nav_is_hex(nav) ? 0.7 : 1;
    yard_point at =
        yard_unit_centre_at(nav, yard_plane_centre(nav->layout, yard_coordinates(place)));
    at.x += spread * (yard_random_share(seed) - 0.5);
    at.y += spread * (yard_random_share(seed) - 0.5);
    return at;
}

static void choose_pairs(const rig *engine, yard_path_query *queries)
{
    const yard_nav_grid *nav = engine->nav->grid;
    rng random = {1};
    uint64_t seed = 1;
    for (yard_path_query *query = queries; query < queries + PAIRS; query++) {
        *query = (yard_path_query){0};
        do {
            query->from = disc_random_place(engine->nav, nav->bounds, &random);
            query->goal.to = disc_random_place(engine->nav, nav->bounds, &random);
        } while (yard_nav_reach(engine->nav, query->from, query->goal.to) != YARD_OK);
        query->from_point = position_on(nav, query->from, &seed);
        query->goal.point = position_on(nav, query->goal.to, &seed);
    }
}

/* Means for a path. */
typedef struct {
    double seconds, cost, points;
} tally;

static tally find_all(rig *engine, const yard_path_query *queries, bool is_smooth)
{
    tally sum = {0};
    const double began = cpu_now();
    for (size_t i = 0; i < PAIRS; i++) {
        yard_path_query query = queries[i];
        query.has_positions = query.goal.has_positions = is_smooth;
        query.output = is_smooth ? YARD_OUTPUT_SMOOTH : YARD_OUTPUT_WAYPOINTS;
        const yard_path path = rig_path(engine, query);
        sum.cost += path.cost;
        sum.points += (double)path.point_count;
    }
    return (tally){(cpu_now() - began) / PAIRS, sum.cost / PAIRS, sum.points / PAIRS};
}

static void report(const char *name, const grid *map, yard_grid layout, double radius)
{
    rig engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
    yard_snapshot *world = disc_world(&(disc_scene){map, layout, .radius = radius});
    rig_show(&engine, world);
    if (engine.nav->grid->component_tree->highest_cost > 0) {
        yard_path_query queries[PAIRS];
        tally best[2];
        choose_pairs(&engine, queries);
        for (int run = 0; run < 2 * RUNS; run++) {
            const tally next = find_all(&engine, queries, run % 2);
            if (run < 2 || next.seconds < best[run % 2].seconds)
                best[run % 2] = next;
        }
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
