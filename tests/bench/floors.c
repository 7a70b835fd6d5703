/* The hierarchy over floors: on files, such as baked levels, and on simulated worlds. */
#include <stdlib.h>
#include <string.h>

#include "maps/cache/nav_data_internal.h"
#include "tests/bench/bench.h"
#include "tests/bench/estate.h"
#include "tests/bench/trips.h"
#include "tests/support/storeys.h"

enum { TRIPS = 1000, EDITS = 300, WALL = 8, WIDEST_DOOR = 12, ROOM_DEPTH = 4, GOALS = 4 };
enum { ESTATE_SIDE = 1000, STOREYS = 6 };

typedef struct {
    yard_snapshot *world;
    rig engine;
    yard_path_query *trips;
    rng random;
} level;

yard_snapshot *read_world(const char *path)
{
    if (strstr(path, ".scen")) {
        scenario loaded = scenario_read(path);
        yard_snapshot *world = grid_to_snapshot(&loaded.map);
        scenario_destroy(&loaded);
        return world;
    }
    if (strcmp(path, "estate") == 0 || strcmp(path, "flat-estate") == 0)
        return simulated_estate(ESTATE_SIDE, path[0] == 'e' ? STOREYS : 1);
    yard_map map;
    yard_map_error error;
    if (!yard_map_read(path, (yard_map_flags){0}, &map, &error))
        die("%s: %s", path, error.cause);
    yard_engine *offline = offline_loading(&map, 0);
    yard_snapshot *world = yard_engine_world(offline, "w");
    yard_engine_destroy(offline);
    yard_map_free(&map);
    return world;
}

/* Builds its hierarchy, and prints the first columns of its row. */
static void measure_paths(level *own, const char *name)
{
    own->engine = rig_create((yard_cache_options){.budget_bytes = 8 * RIG_BUDGET_BYTES});
    double seconds[2];
    size_t bytes[2];
    for (int has_tables = 0; has_tables < 2; has_tables++) {
        const double began = cpu_now();
        yard_nav_close(own->engine.nav);
        const yard_nav_spec spec = {has_tables ? YARD_NAV_HIERARCHY : YARD_NAV_GRID_ONLY,
                                    .profile = NULL};
        MUST(yard_nav_open(own->engine.cache, own->world, spec, &own->engine.nav));
        seconds[has_tables] = cpu_now() - began;
        bytes[has_tables] = yard_cache_read_stats(own->engine.cache).bytes;
    }
    own->trips = choose_trips(&own->engine, TRIPS, 1);
    trip_means means[2];
    time_trips(&own->engine, own->trips,
               yard_hierarchy_has_tables(own->engine.nav->hierarchy) ? TRIPS : TRIPS / 100, means);
    printf("| %s | %.0f + %.0f | %.1f + %.1f | %.1f | %.1f |", name, seconds[0] * 1e3,
           seconds[1] * 1e3, (double)bytes[0] / 1e6, (double)(bytes[1] - bytes[0]) / 1e6,
           means[0].seconds * 1e6, means[1].seconds * 1e6);
}

/* The free cells in a line through one. It stops looking when they are too many for a door. */
static yard_rect free_line(const yard_nav_grid *walls, yard_cell cell, unsigned direction)
{
    yard_rect line = yard_rect_of(cell);
    for (int way = -1; way <= 1; way += 2)
        for (int32_t steps = 1; steps <= WIDEST_DOOR; steps++) {
            const yard_cell next = yard_cell_moved(cell, direction, way * steps);
            if (!yard_is_free(walls, next.x, next.y))
                break;
            line = yard_rect_around(line, yard_rect_of(next));
        }
    return line;
}

/* A narrow gap with more room before it and behind it. It is empty if none turns up. */
static yard_rect find_door(const yard_nav_grid *nav, rng *random)
{
    for (int tries = 0; tries < 100000; tries++) {
        const yard_cell cell = random_place(nav, random);
        const unsigned along = tries % 2 ? YARD_EAST : YARD_SOUTH;
        const yard_rect door = free_line(nav->walls, cell, along);
        bool is_door = yard_rect_area(door) <= WIDEST_DOOR;
        for (int way = -1; is_door && way <= 1; way += 2) {
            const yard_cell room = yard_cell_moved(cell, YARD_SOUTH - along, way * ROOM_DEPTH);
            is_door = yard_is_free(nav->walls, room.x, room.y) &&
                      yard_rect_area(free_line(nav->walls, room, along)) > WIDEST_DOOR;
        }
        if (is_door)
            return door;
    }
    return (yard_rect){0};
}

/* Each is made in a new fork, and followed by a path. */
static void measure_edits(level *own, bool shuts_doors)
{
    const yard_nav_grid *nav = own->engine.nav->grid;
    double seconds[EDITS];
    double sum = 0;
    for (size_t i = 0; i < EDITS; i++) {
        const yard_cell corner = random_place(nav, &own->random);
        yard_rect rect = shuts_doors ? find_door(nav, &own->random)
                                     : (yard_rect){corner.x, corner.y, WALL, WALL};
        if (yard_rect_empty(rect)) {
            fputs(" none |", stdout);
            return;
        }
        const yard_absolute_cell at = yard_nav_absolute(nav, (yard_cell){rect.x, rect.y});
        const yard_change wall = {{.rect = {at.x, at.y, rect.width, rect.height}},
                                  .floor = at.floor};
        const double began = cpu_now();
        yard_snapshot *fork;
        MUST(yard_snapshot_fork(own->world, &fork));
        edit_world(&fork, &wall, 1);
        yard_nav_data *edited;
        MUST(yard_nav_open(own->engine.cache, fork, yard_path_nav(YARD_MODE_FAST), &edited));
        yard_path path;
        if (yard_path_find(edited, own->engine.searcher, &own->trips[i], &path) >= YARD_STOPPED)
            die("a search failed");
        sum += seconds[i] = cpu_now() - began;
        yard_nav_close(edited);
        yard_snapshot_release(fork);
    }
    printf(" %.0f, %.0f, %.0f, %.0f |", sum / EDITS * 1e6, quantile(seconds, EDITS, 0.5) * 1e6,
           quantile(seconds, EDITS, 0.99) * 1e6, quantile(seconds, EDITS, 0.9999) * 1e6);
}

static void print_excess(const excess found[ANSWER_KINDS])
{
    for (answer_kind kind = ANSWER_PATH; kind <= ANSWER_COST; kind++)
        printf(" %.2f, %.2f, %.2f |", 100 * excess_mean(&found[kind]),
               100 * excess_p99(&found[kind]), 100 * found[kind].worst);
}

static void end_level(level *own)
{
    putchar('\n');
    rig_destroy(&own->engine);
    yard_snapshot_release(own->world);
    free(own->trips);
    free(own);
}

void bench_floors(const char *paths)
{
    puts("CPU time. Edits have their mean, median, p99 and worst; excesses their mean, p99 and "
         "worst.\n\n"
         "| World | Grid + hierarchy, ms | MB | Path, µs | Smooth, µs | Wall and path, µs | Door "
         "and path, µs | "
         "Path, % over | Cost, % over |\n"
         "|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    char *list = strdup(paths);
    for (char *rest = list, *path; (path = strsep(&rest, ","));) {
        level *own = must_allocate(1, sizeof *own);
        own->world = read_world(path);
        measure_paths(own, strrchr(path, '/') ? strrchr(path, '/') + 1 : path);
        measure_edits(own, false);
        measure_edits(own, true);
        excess *found = must_allocate(ANSWER_KINDS, sizeof *found);
        for (int goal = 0; goal < GOALS; goal++)
            storeys_measure(&own->engine, TRIPS, &own->random, found);
        print_excess(found);
        free(found);
        end_level(own);
    }
    free(list);
}

void bench_floor_count(const char *side)
{
    const int32_t cells = (int32_t)strtol(side, NULL, 10);
    puts("| Simulated rooms | Grid + hierarchy, ms | MB | Path, µs | Smooth, µs "
         "|\n|---|--:|--:|--:|--:|");
    for (int32_t floors = 1; floors <= YARD_MAX_FLOORS; floors *= 2) {
        level *own = must_allocate(1, sizeof *own);
        const storey_plan plan = {
            LAND_ROOMS, {0, 0, cells, cells}, .floors = floors, .stairs = 8 * (floors - 1)};
        own->world = storeys_create(plan, &own->random);
        char name[32];
        snprintf(name, sizeof name, "Floors: %d", floors);
        measure_paths(own, name);
        end_level(own);
    }
}

static void measure_storeys(storey_plan plan, int variant, rng *random, excess found[ANSWER_KINDS])
{
    enum { PLAIN, MARGIN, FOUR_MOVES, HEXES, SCATTERED };
    plan.layout = variant == HEXES ? (yard_grid)1 : YARD_GRID_SQUARE;
    plan.scattered = variant == SCATTERED ? 300 : 0;
    yard_snapshot *world = storeys_create(plan, random);
    yard_feature profile = yard_default_profile;
    profile.traits.profile.wall_margin = variant == MARGIN ? 2 : 0;
    profile.traits.profile.diagonal =
        variant == FOUR_MOVES ? YARD_DIAGONAL_NEVER : YARD_DIAGONAL_CLEAR;
    edit_world(&world, &(yard_change){.action = YARD_PLACE, .feature = &profile}, 1);
    rig engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
    rig_show(&engine, world);
    for (int goal = 0; goal < GOALS; goal++)
        storeys_measure(&engine, 60, random, found);
    rig_destroy(&engine);
    yard_snapshot_release(world);
}

void bench_floor_excess(const char *seed)
{
    enum { VARIANTS = 5 };
    rng random = {strtoull(seed, NULL, 10)};
    puts("Mean, p99 and worst, over plain squares, a wall margin, four moves, hexes and scattered "
         "ramps.\n\n"
         "| Simulated floors | Path, % over | Cost, % over |\n|---|--:|--:|");
    for (land kind = 0; kind < LAND_COUNT; kind++) {
        excess *found = must_allocate(ANSWER_KINDS, sizeof *found);
        for (int variant = 0; variant < VARIANTS; variant++)
            measure_storeys((storey_plan){kind, {0, 0, 256, 192}, .floors = 3, .stairs = 40},
                            variant, &random, found);
        printf("| %s |", land_name(kind));
        print_excess(found);
        putchar('\n');
        free(found);
    }
}
