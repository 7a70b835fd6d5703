#include "tests/support/simulated.h"

#include <math.h>
#include <stdlib.h>

#include "tests/support/must.h"

enum { TILE_SIDE = 32 };

const char *land_name(land kind)
{
    static const char *const names[LAND_COUNT] = {
        [LAND_OPEN] = "open",
        [LAND_SCATTERED_10] = "10% walls",
        [LAND_SCATTERED_25] = "25% walls",
        [LAND_SCATTERED_40] = "40% walls",
        [LAND_ROOMS] = "rooms",
        [LAND_MAZE] = "maze",
        [LAND_ROADS] = "roads and swamps",
        [LAND_RANDOM_COSTS] = "random costs",
        [LAND_BIOMES] = "biomes",
        [LAND_SLOPES] = "slopes",
    };
    return names[kind];
}

bool land_is_uniform(land kind)
{
    return kind < LAND_ROADS;
}

static yard_rect random_rect(yard_rect area, int32_t max_side, rng *random)
{
    yard_absolute_cell middle = rng_cell(random, area);
    yard_absolute_cell size = rng_cell(random, (yard_rect){1, 1, max_side, max_side});
    return (yard_rect){middle.x - size.x / 2, middle.y - size.y / 2, size.x, size.y};
}

static void scatter_walls(grid *map, int32_t percent, rng *random)
{
    for (size_t i = 0; i < grid_area(map); i++)
        if (rng_percent(random, percent))
            map->terrain[i] = 0;
}

static void build_rooms(grid *map, rng *random)
{
    enum { DOOR_PERCENT = 80 };
    int32_t side = rng_between(random, 5, 20);
    for (int32_t y = 0; y < map->bounds.height; y += side) {
        for (int32_t x = 0; x < map->bounds.width; x += side) {
            grid_fill(map, (yard_rect){x, y + side - 1, side, 1}, 0);
            grid_fill(map, (yard_rect){x + side - 1, y, 1, side}, 0);
            yard_absolute_cell door = rng_cell(random, (yard_rect){x, y, side - 1, side - 1});
            grid_set(map, (yard_absolute_cell){door.x, y + side - 1},
                     rng_percent(random, DOOR_PERCENT));
            grid_set(map, (yard_absolute_cell){x + side - 1, door.y},
                     rng_percent(random, DOOR_PERCENT));
        }
    }
}

/* A depth-first walk between square chambers, opening the walls that it passes. */
static void carve_maze(grid *map, rng *random)
{
    static const yard_absolute_cell ways[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    int32_t corridor = rng_between(random, 1, 6);
    yard_absolute_cell *stack = must_allocate(grid_area(map), sizeof *stack);
    size_t depth = 1;
    grid_fill(map, map->bounds, 0);
    grid_fill(map, (yard_rect){0, 0, corridor, corridor}, 1);
    while (depth) {
        yard_absolute_cell at = stack[--depth];
        size_t first = rng_next(random) % COUNT_OF(ways);
        for (size_t turn = 0; turn < COUNT_OF(ways); turn++) {
            yard_absolute_cell way = ways[(first + turn) % COUNT_OF(ways)];
            yard_absolute_cell next = {at.x + way.x * (corridor + 1),
                                       at.y + way.y * (corridor + 1)};
            if (!yard_bounds_hold(map->bounds, next) || grid_at(map, next))
                continue;
            yard_rect both = {yard_min(at.x, next.x), yard_min(at.y, next.y),
                              abs(next.x - at.x) + corridor, abs(next.y - at.y) + corridor};
            grid_fill(map, both, 1);
            stack[depth + 1] = next;
            depth += 2;
            break;
        }
    }
    free(stack);
}

static void lay_roads(grid *map, rng *random)
{
    enum { POND = 0, ROAD = 1, FIELD = 4, SWAMP = 20, CELLS_PER_PATCH = 500, ROAD_SPACING = 40 };
    grid_fill(map, map->bounds, FIELD);
    for (size_t i = 0; i < grid_area(map) / CELLS_PER_PATCH; i++)
        grid_fill(map, random_rect(map->bounds, 20, random), i % 3 == 2 ? POND : SWAMP);
    for (int32_t i = 0; i <= (map->bounds.width + map->bounds.height) / ROAD_SPACING; i++) {
        yard_absolute_cell at = rng_cell(random, map->bounds);
        yard_absolute_cell end = rng_cell(random, map->bounds);
        while (!cell_equal(at, end)) {
            grid_set(map, at, ROAD);
            if (rng_percent(random, 70))
                at.x += (end.x > at.x) - (end.x < at.x);
            if (rng_percent(random, 70))
                at.y += (end.y > at.y) - (end.y < at.y);
        }
    }
}

static void randomise_costs(grid *map, rng *random)
{
    for (size_t i = 0; i < grid_area(map); i++)
        map->terrain[i] = (uint8_t)rng_between(random, 1, UINT8_MAX);
    scatter_walls(map, rng_between(random, 0, 15), random);
}

/* Smooth noise, with a little that is not, cut into bands. */
static void grow_biomes(grid *map, rng *random)
{
    enum { SCALE = 12 };
    static const uint8_t bands[] = {0, 0, 0, 1, 1, 1, 2, 2, 3, 5, 5, 0};
    int32_t across = map->bounds.width / SCALE + 2;
    size_t count = (size_t)across * (size_t)(map->bounds.height / SCALE + 2);
    int32_t *heights = must_allocate(count, sizeof *heights);
    for (size_t i = 0; i < count; i++)
        heights[i] = rng_between(random, 10, 100);
    for (size_t i = 0; i < grid_area(map); i++) {
        yard_absolute_cell at = grid_cell(map, i);
        const int32_t *near = &heights[at.y / SCALE * across + at.x / SCALE];
        int32_t x = at.x % SCALE;
        int32_t y = at.y % SCALE;
        int32_t sum = (near[0] * (SCALE - x) + near[1] * x) * (SCALE - y) +
                      (near[across] * (SCALE - x) + near[across + 1] * x) * y;
        map->terrain[i] = bands[(sum / (SCALE * SCALE) + rng_between(random, 0, 15)) / 10];
    }
    free(heights);
}

/* From `low` to `high` as `share` goes from 0 to 1, and level at both ends. */
static double eased(double low, double high, double share)
{
    return low + (high - low) * share * share * (3 - 2 * share);
}

/* Adds hills that are `scale` cells from crest to hollow, and at most that high. */
static void add_hills(double *heights, yard_rect area, int32_t scale, rng *random)
{
    int32_t across = area.width / scale + 2;
    size_t count = (size_t)across * (size_t)(area.height / scale + 2);
    double *knots = must_allocate(count, sizeof *knots);
    for (size_t i = 0; i < count; i++)
        knots[i] = scale * rng_between(random, 0, 100) / 100.0;
    for (int32_t y = 0; y < area.height; y++) {
        for (int32_t x = 0; x < area.width; x++) {
            const double *near = &knots[y / scale * across + x / scale];
            double along = (double)(x % scale) / scale;
            *heights++ +=
                eased(eased(near[0], near[1], along), eased(near[across], near[across + 1], along),
                      (double)(y % scale) / scale);
        }
    }
    free(knots);
}

static void raise_slopes(grid *map, rng *random)
{
    enum { FLAT = 4, PER_GRADIENT = 10, STEEPEST = 18, BROAD_SCALE = 70, FINE_SCALE = 23 };
    yard_rect area = {0, 0, map->bounds.width + 1, map->bounds.height + 1};
    double *heights = must_allocate((size_t)area.width * (size_t)area.height, sizeof *heights);
    add_hills(heights, area, BROAD_SCALE, random);
    add_hills(heights, area, FINE_SCALE, random);
    for (size_t i = 0; i < grid_area(map); i++) {
        yard_absolute_cell at = grid_cell(map, i);
        const double *here = &heights[at.y * area.width + at.x];
        double east = here[1] - here[0];
        double south = here[area.width] - here[0];
        int32_t cost = FLAT + (int32_t)(PER_GRADIENT * sqrt(east * east + south * south));
        map->terrain[i] = (uint8_t)(cost <= STEEPEST ? cost : 0);
    }
    free(heights);
}

grid simulated_map(land kind, yard_rect bounds, rng *random)
{
    grid map = grid_create((yard_rect){0, 0, bounds.width, bounds.height}, 1);
    switch (kind) {
    case LAND_SCATTERED_10:
        scatter_walls(&map, 10, random);
        break;
    case LAND_SCATTERED_25:
        scatter_walls(&map, 25, random);
        break;
    case LAND_SCATTERED_40:
        scatter_walls(&map, 40, random);
        break;
    case LAND_ROOMS:
        build_rooms(&map, random);
        break;
    case LAND_MAZE:
        carve_maze(&map, random);
        break;
    case LAND_ROADS:
        lay_roads(&map, random);
        break;
    case LAND_RANDOM_COSTS:
        randomise_costs(&map, random);
        break;
    case LAND_BIOMES:
        grow_biomes(&map, random);
        break;
    case LAND_SLOPES:
        raise_slopes(&map, random);
        break;
    case LAND_OPEN:
    case LAND_COUNT:
        break;
    }
    map.bounds = bounds;
    return map;
}

yard_snapshot *simulated_world(land kind, yard_rect bounds, rng *random)
{
    grid map = simulated_map(kind, bounds, random);
    yard_snapshot *world = grid_to_snapshot(&map);
    grid_destroy(&map);
    return world;
}

static int32_t random_side(int32_t max_side, rng *random)
{
    if (rng_percent(random, 50))
        return rng_between(random, 1, max_side);
    int32_t tile_edge = TILE_SIDE * rng_between(random, 0, max_side / TILE_SIDE);
    int32_t side = tile_edge + rng_between(random, -1, 2);
    return yard_max(1, yard_min(side, max_side));
}

yard_rect simulated_bounds(int32_t max_side, rng *random)
{
    static const int32_t spreads[] = {0, 0, 100, YARD_MAX_COORDINATE / 2};
    int32_t spread = spreads[rng_next(random) % COUNT_OF(spreads)];
    yard_rect bounds;
    bounds.x = rng_between(random, -spread, spread);
    bounds.y = rng_between(random, -spread, spread);
    bounds.width = random_side(max_side, random);
    bounds.height = random_side(max_side, random);
    return bounds;
}

static int32_t random_offset(int32_t side, rng *random)
{
    if (rng_percent(random, 50))
        return rng_between(random, 0, side - 1);
    int32_t border = TILE_SIDE * rng_between(random, 0, side / TILE_SIDE);
    return border + rng_between(random, -4, 4);
}

void simulate_change(yard_rect bounds, rng *random, simulated_change *out)
{
    yard_shape shape = {.points = out->points};
    shape.kind = (yard_shape_kind)rng_between(random, YARD_SHAPE_RECT, YARD_SHAPE_POLYGON);
    shape.centre.x = bounds.x + random_offset(bounds.width, random);
    shape.centre.y = bounds.y + random_offset(bounds.height, random);
    int32_t reach = rng_percent(random, 70) ? 3 : 30;
    yard_rect nearby = {shape.centre.x - reach, shape.centre.y - reach, 2 * reach, 2 * reach};
    shape.rect = random_rect(nearby, reach, random);
    shape.radius = rng_between(random, 0, 2 * reach) / 4.0;
    shape.point_count = (size_t)rng_between(random, 1, COUNT_OF(out->points));
    for (size_t i = 0; i < shape.point_count; i++)
        out->points[i] = rng_cell(random, nearby);

    int32_t terrain = rng_between(random, 0, rng_percent(random, 75) ? 1 : UINT8_MAX);
    out->change = (yard_change){shape, .terrain = (uint8_t)terrain};
}

void simulate_edit(yard_snapshot **world, rng *random)
{
    enum { MAX_CHANGES = 3 };
    simulated_change simulated[MAX_CHANGES];
    yard_change changes[MAX_CHANGES];
    size_t count = (size_t)rng_between(random, 1, MAX_CHANGES);
    for (size_t i = 0; i < count; i++) {
        simulate_change(yard_snapshot_bounds(*world), random, &simulated[i]);
        changes[i] = simulated[i].change;
    }
    edit_world(world, changes, count);
}
