#include "tests/support/contrast.h"

#include <math.h>
#include <stdio.h>

#include "tests/support/must.h"

enum { WALL, CHEAP, MIDDLING, EXPENSIVE }; /* terrains */
enum { TILE_SIDE = 32, NAME_BYTES = 24 };

const char *contrast_kind_name(contrast_kind kind)
{
    static const char *const names[CONTRAST_KINDS] = {
        "roads", "roads along borders", "penalty areas", "barriers", "town", "noise", "clutter"};
    return names[kind];
}

const char *contrast_rules_name(contrast_rules rules)
{
    static const char *const names[RULES_COUNT] = {"default",
                                                   "hexes",
                                                   "`diagonal: corner`",
                                                   "`diagonal: always`",
                                                   "`diagonal: never`",
                                                   "`charge: enter`",
                                                   "`size: 2`",
                                                   "`wall_margin: 3`",
                                                   "fences",
                                                   "links"};
    return names[rules];
}

static int32_t tile_count(yard_rect bounds)
{
    return bounds.width * bounds.height / (TILE_SIDE * TILE_SIDE);
}

/* Within a few cells of a tile's corner. */
static yard_absolute_cell near_corner(yard_rect bounds, rng *random)
{
    yard_absolute_cell cell = rng_cell(random, bounds);
    yard_absolute_cell offset = rng_cell(random, (yard_rect){-4, -4, 9, 9});
    return (yard_absolute_cell){cell.x / TILE_SIDE * TILE_SIDE + offset.x,
                                cell.y / TILE_SIDE * TILE_SIDE + offset.y};
}

static void draw_line(grid *map, yard_absolute_cell at, yard_absolute_cell end, int32_t width,
                      uint8_t terrain, rng *random)
{
    int32_t across = rng_between(random, 30, 100);
    while (!cell_equal(at, end)) {
        grid_fill(map, (yard_rect){at.x, at.y, width, width}, terrain);
        if (rng_percent(random, across))
            at.x += (end.x > at.x) - (end.x < at.x);
        if (rng_percent(random, 70))
            at.y += (end.y > at.y) - (end.y < at.y);
    }
}

static void draw_roads(grid *map, int32_t width, rng *random)
{
    for (int32_t i = rng_between(random, 3, 3 + map->bounds.width / 25); i > 0; i--) {
        yard_absolute_cell from = rng_cell(random, map->bounds);
        yard_absolute_cell to = rng_cell(random, map->bounds);
        draw_line(map, from, to, width, CHEAP, random);
    }
}

static void draw_along_borders(grid *map, int32_t width, uint8_t terrain, rng *random)
{
    for (int32_t i = tile_count(map->bounds) / 2; i > 0; i--) {
        yard_absolute_cell at = near_corner(map->bounds, random);
        int32_t length = rng_between(random, 10, 120);
        bool is_row = rng_percent(random, 50);
        for (int32_t step = 0; step < length; step += rng_percent(random, 3) ? 2 + width : 1)
            grid_fill(map, (yard_rect){at.x + step * is_row, at.y + step * !is_row, width, width},
                      terrain);
    }
}

static yard_rect random_patch(yard_rect bounds, int32_t max_side, rng *random)
{
    yard_absolute_cell at = rng_cell(random, bounds);
    yard_absolute_cell size = rng_cell(random, (yard_rect){1, 1, max_side, max_side});
    return (yard_rect){at.x, at.y, size.x, size.y};
}

static void scatter(grid *map, int32_t percent, uint8_t terrain, rng *random)
{
    for (size_t i = 0; i < grid_area(map); i++)
        if (rng_percent(random, percent))
            map->terrain[i] = terrain;
}

static void draw(grid *map, contrast spec, rng *random)
{
    int32_t width = spec.rules == RULES_LARGE_UNIT ? 3 : rng_between(random, 1, 2);
    switch (spec.kind) {
    case CONTRAST_ROADS:
        grid_fill(map, map->bounds, EXPENSIVE);
        draw_roads(map, width, random);
        break;
    case CONTRAST_BORDER_ROADS:
        grid_fill(map, map->bounds, EXPENSIVE);
        draw_along_borders(map, width, CHEAP, random);
        break;
    case CONTRAST_BARRIERS:
        draw_along_borders(map, width, EXPENSIVE, random);
        draw_along_borders(map, width, EXPENSIVE, random);
        break;
    case CONTRAST_TOWN:
        grid_fill(map, map->bounds, MIDDLING);
        for (int32_t i = 3 * tile_count(map->bounds); i > 0; i--)
            grid_fill(map, random_patch(map->bounds, 20, random), i % 2 ? WALL : EXPENSIVE);
        draw_roads(map, width, random);
        break;
    case CONTRAST_NOISE:
        scatter(map, rng_between(random, 10, 70), EXPENSIVE, random);
        scatter(map, rng_between(random, 0, 10), WALL, random);
        break;
    case CONTRAST_CLUTTER:
        scatter(map, rng_between(random, 2, spec.rules == RULES_LARGE_UNIT ? 8 : 25), WALL, random);
        grid_fill(map, (yard_rect){0, 0, 8, 8}, EXPENSIVE);
        break;
    case CONTRAST_PENALTIES:
    case CONTRAST_KINDS:
        break;
    }
}

static void place(yard_snapshot **world, yard_feature feature, yard_shape shape, int32_t number)
{
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "%u-%d", feature.traits.kind, number);
    feature.name = feature.name ? feature.name : name;
    edit_world(world, &(yard_change){shape, .action = YARD_PLACE, .feature = &feature}, 1);
}

static void place_penalties(yard_snapshot **world, int32_t ratio, rng *random)
{
    yard_rect bounds = yard_snapshot_bounds(*world);
    for (int32_t i = tile_count(bounds) / 2; i > 0; i--) {
        yard_shape shape = {.kind = i % 2 ? YARD_SHAPE_RECT : YARD_SHAPE_CIRCLE};
        shape.rect = random_patch(bounds, 50, random);
        shape.centre = near_corner(bounds, random);
        shape.radius = rng_between(random, 2, 20);
        place(world, (yard_feature){.traits = {YARD_AREA, .area.penalty = (uint32_t)ratio - 1}},
              shape, i);
    }
}

static void place_fences(yard_snapshot **world, rng *random)
{
    enum { LONGEST = 24 };
    yard_rect bounds = yard_snapshot_bounds(*world);
    for (int32_t i = tile_count(bounds); i > 0; i--) {
        yard_absolute_cell at = near_corner(bounds, random);
        unsigned along = rng_percent(random, 50) ? YARD_EAST : YARD_SOUTH;
        yard_absolute_cell pairs[2 * LONGEST];
        size_t count = 0;
        for (int32_t step = rng_between(random, 1, LONGEST); step > 0; step--) {
            yard_absolute_cell cell = cell_moved(at, along, step);
            pairs[count++] = cell;
            pairs[count++] = cell_moved(cell, YARD_SOUTH - along, 1);
        }
        place(world, (yard_feature){.traits.kind = YARD_FENCE},
              (yard_shape){YARD_SHAPE_CELLS, .points = pairs, .point_count = count}, i);
    }
}

static void place_links(yard_snapshot **world, rng *random)
{
    yard_rect bounds = yard_snapshot_bounds(*world);
    for (int32_t i = rng_between(random, 1, 12); i > 0; i--) {
        yard_feature link = {.traits.kind = YARD_LINK};
        link.traits.link.from = rng_cell(random, bounds);
        link.traits.link.to = rng_cell(random, bounds);
        link.traits.link.cost = (uint32_t)rng_between(random, 1, 5);
        link.traits.link.both_ways = rng_percent(random, 50);
        place(world, link, (yard_shape){0}, i);
    }
}

static void place_profile(yard_snapshot **world, contrast spec)
{
    static const yard_diagonal diagonals[RULES_COUNT] = {
        [RULES_CORNER_DIAGONALS] = YARD_DIAGONAL_CORNER,
        [RULES_ALL_DIAGONALS] = YARD_DIAGONAL_ALWAYS,
        [RULES_NO_DIAGONALS] = YARD_DIAGONAL_NEVER,
        [RULES_CHARGE_ENTER] = YARD_DIAGONAL_NEVER};
    const uint16_t costs[YARD_TERRAINS] = {
        [CHEAP] = 1, [MIDDLING] = (uint16_t)sqrt(spec.ratio), [EXPENSIVE] = (uint16_t)spec.ratio};
    yard_feature profile = yard_default_profile;
    profile.costs = costs;
    profile.traits.profile.diagonal = diagonals[spec.rules];
    profile.traits.profile.charges_entry = spec.rules == RULES_CHARGE_ENTER;
    profile.traits.profile.size = spec.rules == RULES_LARGE_UNIT ? 2 : 1;
    profile.traits.profile.wall_margin = spec.rules == RULES_WALL_MARGIN ? 3 : 0;
    place(world, profile, (yard_shape){0}, 0);
}

yard_snapshot *contrast_world(contrast spec, rng *random)
{
    grid map = grid_create((yard_rect){0, 0, spec.side, spec.side}, CHEAP);
    draw(&map, spec, random);
    yard_grid layout = spec.rules == RULES_HEXES
                           ? (yard_grid)rng_between(random, YARD_GRID_ODD_R, YARD_GRID_EVEN_Q)
                           : YARD_GRID_SQUARE;
    yard_snapshot *world;
    MUST(yard_snapshot_create((yard_world_spec){map.bounds, layout, .terrain = map.terrain},
                              &world));
    grid_destroy(&map);
    place_profile(&world, spec);
    if (spec.kind == CONTRAST_PENALTIES)
        place_penalties(&world, spec.ratio, random);
    if (spec.rules == RULES_FENCES)
        place_fences(&world, random);
    if (spec.rules == RULES_LINKS)
        place_links(&world, random);
    return world;
}
