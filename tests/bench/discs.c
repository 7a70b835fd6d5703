/* Profiles with a radius, on simulated maps: how near they come to a disc that moves freely, and
 * what they cost beside a `size`. */
#include <stdlib.h>

#include "maps/cache/nav_data_internal.h"
#include "tests/bench/bench.h"
#include "tests/support/disc.h"
#include "tests/support/rig.h"
#include "tests/support/simulated.h"

enum { MAPS = 12, PAIRS = 2000, PATHS = 12, LARGE_SIDE = 1024, EDITS = 100 };

static const double radii[] = {0.4, 0.5, 0.6, 0.75, 1, 1.1, 1.5, 2, 3};

static yard_point centre_at(const yard_nav_grid *nav, yard_absolute_cell place)
{
    return yard_point_plus(yard_plane_centre(nav->layout, yard_coordinates(place)),
                           (yard_point){1, 1}, nav->shape.inset);
}

static void make_square(yard_snapshot **world, int32_t size)
{
    yard_feature profile = yard_default_profile;
    profile.traits.profile.size = (uint32_t)size;
    edit_world(world, &(yard_change){.action = YARD_PLACE, .feature = &profile}, 1);
}

/* Of the pairs of places that the free disc joins, the share that the engine does not. */
static void report_reach(yard_grid layout, double radius, uint64_t seed)
{
    size_t joined = 0;
    size_t missed = 0;
    rig engine = rig_create((yard_cache_options){0});
    for (uint64_t number = 0; number < MAPS; number++) {
        rng random = {seed * MAPS + number};
        grid map = disc_rocky_map(radius, 48, &random);
        disc_scene scene = disc_scene_create(&map, layout, radius);
        disc_regions truth = disc_regions_find(&scene);
        yard_snapshot *world = disc_world(&scene);
        rig_show_for(&engine, world, YARD_MODE_EXACT);
        const yard_nav_grid *nav = engine.nav->grid;
        for (int i = 0; i < PAIRS && nav->component_tree->highest_cost; i++) {
            yard_absolute_cell from = disc_random_place(engine.nav, map.bounds, &random);
            yard_absolute_cell to = disc_random_place(engine.nav, map.bounds, &random);
            uint32_t region = disc_region_at(&truth, centre_at(nav, from));
            bool joins = region && region == disc_region_at(&truth, centre_at(nav, to));
            joined += joins;
            missed += joins && yard_nav_reach(engine.nav, from, to) != YARD_OK;
        }
        yard_snapshot_release(world);
        free(truth.labels);
        disc_scene_destroy(&scene);
        grid_destroy(&map);
    }
    rig_destroy(&engine);
    printf(" %.1f%% |", 100.0 * (double)missed / (double)joined);
}

static void report_any_angle(double radius, uint64_t seed)
{
    double excess[MAPS * PATHS];
    size_t count = 0;
    double sum = 0;
    rig engine = rig_create((yard_cache_options){0});
    for (uint64_t number = 0; number < MAPS; number++) {
        rng random = {seed * MAPS + number};
        grid map = disc_rocky_map(1.5 * radius + 0.5, 64, &random);
        disc_scene scene = disc_scene_create(&map, YARD_GRID_SQUARE, radius);
        yard_snapshot *world = disc_world(&scene);
        rig_show_for(&engine, world, YARD_MODE_ANY_ANGLE);
        const yard_nav_grid *nav = engine.nav->grid;
        for (int i = 0; i < PATHS; i++) {
            yard_path_query query = {.from = disc_random_place(engine.nav, map.bounds, &random),
                                     .mode = YARD_MODE_ANY_ANGLE};
            query.goal.to = disc_random_place(engine.nav, map.bounds, &random);
            if (yard_nav_reach(engine.nav, query.from, query.goal.to) != YARD_OK)
                continue;
            double least =
                disc_shortest(&scene, centre_at(nav, query.from), centre_at(nav, query.goal.to));
            if (least > 0 && !isinf(least))
                sum += excess[count++] = 100 * (rig_path(&engine, query).cost / least - 1);
        }
        yard_snapshot_release(world);
        disc_scene_destroy(&scene);
        grid_destroy(&map);
    }
    rig_destroy(&engine);
    printf(" %.2f%% |", sum / (double)count);
    printf(" %.2f%% |\n", quantile(excess, count, 1));
}

/* The grid and the hierarchy. It releases the world. */
static void report_times(yard_snapshot *world, uint64_t seed)
{
    rng random = {seed};
    rig engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
    double began = cpu_now();
    rig_show(&engine, world);
    printf(" %.0f |", (cpu_now() - began) * 1e3);
    began = cpu_now();
    for (int i = 0; i < EDITS; i++) {
        yard_absolute_cell at = rng_cell(&random, yard_snapshot_bounds(world));
        yard_change wall = {.action = YARD_PAINT,
                            .shape = {.kind = YARD_SHAPE_RECT, .rect = {at.x, at.y, 3, 3}}};
        edit_world(&world, &wall, 1);
        rig_show(&engine, world);
    }
    printf(" %.2f |", (cpu_now() - began) / EDITS * 1e3);
    rig_destroy(&engine);
    yard_snapshot_release(world);
}

static void compare_times(double radius, uint64_t seed)
{
    rng random = {seed};
    grid map = disc_rocky_map(3 * radius, LARGE_SIDE, &random);
    const disc_scene scene = {&map, YARD_GRID_SQUARE, .radius = radius};
    printf("| %g |", radius);
    report_times(disc_world(&scene), seed);
    yard_snapshot *world = grid_to_snapshot(&map);
    make_square(&world, (int32_t)ceil(2 * radius));
    report_times(world, seed);
    putchar('\n');
    grid_destroy(&map);
}

void bench_discs(const char *seed_text)
{
    uint64_t seed = strtoull(seed_text, NULL, 10);
    puts("| Radius | Pairs missed, squares | Hexes | Any-angle excess, mean | Worst |\n"
         "|--:|--:|--:|--:|--:|");
    for (size_t i = 0; i < COUNT_OF(radii); i++) {
        printf("| %g |", radii[i]);
        report_reach(YARD_GRID_SQUARE, radii[i], seed);
        report_reach(YARD_GRID_ODD_R, radii[i], seed);
        report_any_angle(radii[i], seed);
    }
    puts("\n| Radius | Build, ms | Update, ms | The same `size`: build | Update |\n"
         "|--:|--:|--:|--:|--:|");
    compare_times(2, seed);
    compare_times(8, seed);
}
