/* Time and memory as simulated worlds grow, in the engine alone. */
#include <stdlib.h>
#include <unistd.h>

#include "tests/bench/bench.h"
#include "tests/support/rig.h"
#include "tests/support/simulated.h"

enum { PATHS = 1000, EDITS = 300, CELLS_PER_BUILDING = 900, CELLS_PER_TREE = 250 };

static void add_blocks(grid *map, size_t cells_each, int32_t min, int32_t max, rng *random)
{
    for (size_t i = 0; i < grid_area(map) / cells_each; i++) {
        yard_absolute_cell at = rng_cell(random, map->bounds);
        yard_absolute_cell size = rng_cell(random, (yard_rect){min, min, max - min, max - min});
        grid_fill(map, (yard_rect){at.x, at.y, size.x, size.y}, 0);
    }
}

static grid city(yard_rect bounds, rng *random)
{
    grid map = grid_create(bounds, 1);
    add_blocks(&map, CELLS_PER_BUILDING, 8, 28, random);
    return map;
}

static grid forest(yard_rect bounds, rng *random)
{
    grid map = grid_create(bounds, 1);
    add_blocks(&map, CELLS_PER_TREE, 2, 7, random);
    return map;
}

static grid hills(yard_rect bounds, rng *random)
{
    return simulated_map(LAND_BIOMES, bounds, random);
}

/* The time from having a snapshot to having a path on it. */
static double first_path_seconds(rig *engine, yard_snapshot *world, yard_path_query query)
{
    double began = wall_now();
    rig_show(engine, world);
    yard_path path;
    if (yard_path_find(engine->nav, engine->searcher, &query, &path) >= YARD_STOPPED)
        die("a search failed");
    return wall_now() - began;
}

static yard_path_query any_trip(const grid *map, rng *random)
{
    yard_absolute_cell from = grid_random_free_cell(map, random);
    return (yard_path_query){.from = from, .goal.to = grid_random_free_cell(map, random)};
}

static double path_seconds(rig *engine, const grid *map, rng *random)
{
    double sum = 0;
    for (size_t found = 0; found < PATHS;) {
        yard_path_query query = any_trip(map, random);
        if (yard_nav_reach(engine->nav, query.from, query.goal.to) != YARD_OK)
            continue;
        double began = cpu_now();
        rig_path(engine, query);
        sum += cpu_now() - began;
        found++;
    }
    return sum / PATHS;
}

static double edit_seconds(rig *engine, yard_snapshot **world, const grid *map, rng *random)
{
    double sum = 0;
    for (size_t i = 0; i < EDITS; i++) {
        yard_absolute_cell corner = grid_random_free_cell(map, random);
        double began = wall_now();
        edit_world(world, &(yard_change){.shape.rect = {corner.x, corner.y, 8, 8}}, 1);
        sum += wall_now() - began;
        sum += first_path_seconds(engine, *world, any_trip(map, random));
    }
    return sum / EDITS;
}

static void measure(const char *name, grid *map, rng *random)
{
    rig engine = rig_create((yard_cache_options){
        .budget_bytes = SIZE_MAX, .build_threads = (unsigned)sysconf(_SC_NPROCESSORS_ONLN)});
    yard_snapshot *world = grid_to_snapshot(map);
    double cold = first_path_seconds(&engine, world, any_trip(map, random));
    double bytes = (double)yard_cache_read_stats(engine.cache).bytes;
    double path = path_seconds(&engine, map, random);
    yard_snapshot *fork;
    MUST(yard_snapshot_fork(world, &fork));
    double forked = first_path_seconds(&engine, fork, any_trip(map, random));
    double edit = edit_seconds(&engine, &fork, map, random);
    printf("| %s | %d | %.3f | %.0f | %.1f | %.0f | %.2f | %.2f |\n", name, map->bounds.width, cold,
           bytes / (1 << 20), bytes / (double)grid_area(map), path * 1e6, forked * 1e3, edit * 1e3);
    yard_snapshot_release(fork);
    yard_snapshot_release(world);
    rig_destroy(&engine);
}

void bench_scale(const char *largest_side)
{
    static const struct {
        const char *name;
        grid (*make)(yard_rect bounds, rng *random);
    } kinds[] = {{"City", city}, {"Forest", forest}, {"Hills", hills}};
    static const int32_t sides[] = {256, 1024, 4096, 8192};
    puts("| World | Side | Cold start, s | MiB | Bytes a cell | Path, µs | After a fork, ms | "
         "After an edit, ms |\n"
         "|---|--:|--:|--:|--:|--:|--:|--:|");
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        for (size_t i = 0; i < COUNT_OF(sides) && sides[i] <= strtol(largest_side, NULL, 10); i++) {
            rng random = {1};
            grid map = kinds[kind].make((yard_rect){0, 0, sides[i], sides[i]}, &random);
            measure(kinds[kind].name, &map, &random);
            grid_destroy(&map);
        }
    }
}
