#include <math.h>
#include <stdlib.h>

#include "tests/support/must.h"
#include "tests/support/simulated.h"
#include "tests/support/unit.h"

#define POINTS(...)                                                                                \
    .points = (const yard_absolute_cell[]){__VA_ARGS__},                                           \
    .point_count = sizeof((yard_absolute_cell[]){__VA_ARGS__}) / sizeof(yard_absolute_cell)

/* Stored edits are replayed, so these pictures must never change. The world is 7 by 5. */
static const struct drawing {
    const char *name;
    yard_shape shape;
    const char *picture;
} drawings[] = {
    {"clipped rect",
     {YARD_SHAPE_RECT, .rect = {-2, 3, 4, 9}},
     ".......|.......|.......|##.....|##.....|"},
    {"empty rect",
     {YARD_SHAPE_RECT, .rect = {1, 1, 0, 3}},
     ".......|.......|.......|.......|.......|"},
    {"cells",
     {YARD_SHAPE_CELLS, POINTS({0, 0}, {6, 4}, {7, 4})},
     "#......|.......|.......|.......|......#|"},
    {"circle",
     {YARD_SHAPE_CIRCLE, .centre = {3, 2}, .radius = 2},
     "...#...|..###..|.#####.|..###..|...#...|"},
    {"circle of 1.5",
     {YARD_SHAPE_CIRCLE, .centre = {0, 0}, .radius = 1.5},
     "##.....|##.....|.......|.......|.......|"},
    {"point", {YARD_SHAPE_LINE, POINTS({2, 1})}, ".......|..#....|.......|.......|.......|"},
    {"diagonal",
     {YARD_SHAPE_LINE, POINTS({0, 0}, {3, 3})},
     "##.....|.##....|..##...|...#...|.......|"},
    {"far line",
     {YARD_SHAPE_LINE, POINTS({3, -YARD_MAX_COORDINATE}, {3, YARD_MAX_COORDINATE})},
     "...#...|...#...|...#...|...#...|...#...|"},
    {"notched polygon",
     {YARD_SHAPE_POLYGON, POINTS({0, 0}, {2, 0}, {2, 2}, {4, 2}, {4, 0}, {6, 0}, {6, 4}, {0, 4})},
     "###.###|###.###|#######|#######|#######|"},
};

static grid painted(yard_rect bounds, yard_shape shape)
{
    yard_snapshot *before;
    yard_snapshot *after;
    MUST(yard_snapshot_create((yard_world_spec){bounds, YARD_GRID_SQUARE, .fill = 1}, &before));
    MUST(yard_snapshot_edit(before, &(yard_change){shape, .terrain = 0}, 1, &after, NULL));
    grid map = grid_from_snapshot(after);
    yard_snapshot_release(before);
    yard_snapshot_release(after);
    return map;
}

static void shape_has_these_cells(void **state)
{
    const struct drawing *row = *state;
    grid map = painted((yard_rect){0, 0, 7, 5}, row->shape);
    char picture[64] = {0};
    for (size_t i = 0, at = 0; i < grid_area(&map); i++) {
        picture[at++] = map.terrain[i] ? '.' : '#';
        if (i % 7 == 6)
            picture[at++] = '|';
    }
    assert_string_equal(picture, row->picture);
    grid_destroy(&map);
}

static size_t erase_joined_walls(grid *map, yard_absolute_cell cell)
{
    if (!yard_bounds_hold(map->bounds, cell) || grid_at(map, cell))
        return 0;
    grid_set(map, cell, 1);
    size_t count = 1;
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction += 2)
        count += erase_joined_walls(map, cell_moved(cell, direction, 1));
    return count;
}

static void lines_join_edge_to_edge_and_are_the_same_both_ways(NO_STATE)
{
    rng random = {1};
    yard_rect bounds = {-40, -7, 90, 70};
    for (int round = 0; round < 300; round++) {
        yard_absolute_cell a = rng_cell(&random, bounds);
        yard_absolute_cell b = rng_cell(&random, bounds);
        grid there = painted(bounds, (yard_shape){YARD_SHAPE_LINE, POINTS(a, b)});
        grid back = painted(bounds, (yard_shape){YARD_SHAPE_LINE, POINTS(b, a)});
        assert_memory_equal(there.terrain, back.terrain, grid_area(&there));
        assert_int_equal(grid_at(&there, b), 0);
        assert_int_equal(erase_joined_walls(&there, a), abs(a.x - b.x) + abs(a.y - b.y) + 1);
        assert_null(memchr(there.terrain, 0, grid_area(&there)));
        grid_destroy(&there);
        grid_destroy(&back);
    }
}

static int winding_around(yard_absolute_cell cell, const yard_absolute_cell *points, size_t count)
{
    double angle = 0;
    for (size_t i = 0; i < count; i++) {
        yard_absolute_cell a = points[i];
        yard_absolute_cell b = points[(i + 1) % count];
        angle += remainder(atan2(b.y - cell.y, b.x - cell.x) - atan2(a.y - cell.y, a.x - cell.x),
                           2 * M_PI);
    }
    return (int)lround(angle / (2 * M_PI));
}

static void polygon_is_its_line_and_what_that_winds_around(NO_STATE)
{
    rng random = {2};
    yard_rect bounds = {0, 0, 70, 50};
    for (int round = 0; round < 60; round++) {
        yard_absolute_cell points[7];
        for (size_t i = 0; i < 6; i++)
            points[i] = rng_cell(&random, (yard_rect){-20, -20, 110, 90});
        points[6] = points[0];
        grid line =
            painted(bounds, (yard_shape){YARD_SHAPE_LINE, .points = points, .point_count = 7});
        grid filled =
            painted(bounds, (yard_shape){YARD_SHAPE_POLYGON, .points = points, .point_count = 6});
        for (size_t i = 0; i < grid_area(&line); i++)
            assert_int_equal(filled.terrain[i],
                             line.terrain[i] && !winding_around(grid_cell(&line, i), points, 6));
        grid_destroy(&line);
        grid_destroy(&filled);
    }
}

static void edits_leave_every_other_snapshot_alone(NO_STATE)
{
    enum { VERSIONS = 40 };
    rng random = {3};
    grid maps[VERSIONS] = {simulated_map(LAND_RANDOM_COSTS, (yard_rect){-5, 9, 130, 97}, &random)};
    yard_snapshot *snapshots[VERSIONS] = {grid_to_snapshot(&maps[0])};
    for (int i = 1; i < VERSIONS; i++) {
        yard_snapshot *fork;
        MUST(yard_snapshot_fork(snapshots[rng_between(&random, 0, i - 1)], &fork));
        yard_absolute_cell corner = rng_cell(&random, maps[0].bounds);
        yard_change change = {{YARD_SHAPE_RECT, .rect = {corner.x - 9, corner.y - 9, 45, 20}},
                              .terrain = (uint8_t)i};
        maps[i] = grid_from_snapshot(fork);
        grid_fill(&maps[i], change.shape.rect, change.terrain);
        MUST(yard_snapshot_edit(fork, &change, 1, &snapshots[i], NULL));
        yard_snapshot_release(fork);
    }
    for (int i = 0; i < VERSIONS; i++) {
        grid read = grid_from_snapshot(snapshots[i]);
        assert_memory_equal(read.terrain, maps[i].terrain, grid_area(&read));
        grid_destroy(&read);
        grid_destroy(&maps[i]);
        yard_snapshot_release(snapshots[i]);
    }
}

static void limits_hold_on_both_sides(NO_STATE)
{
    yard_snapshot *world;
    yard_snapshot *next;
    assert_int_equal(
        yard_snapshot_create(
            (yard_world_spec){(yard_rect){0, 0, 8193, 1}, YARD_GRID_SQUARE, .fill = 1}, &world),
        YARD_ERR_TOO_LARGE);
    assert_int_equal(
        yard_snapshot_create(
            (yard_world_spec){(yard_rect){0, 0, 0, 1}, YARD_GRID_SQUARE, .fill = 1}, &world),
        YARD_ERR_INVALID);
    yard_rect largest = {0, 0, 8192, 8192};
    MUST(yard_snapshot_create((yard_world_spec){largest, YARD_GRID_SQUARE, .fill = 1}, &world));
    yard_change changes[5];
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        changes[i] = (yard_change){{YARD_SHAPE_RECT, .rect = largest}, .terrain = 2};
    assert_int_equal(yard_snapshot_edit(world, changes, 5, &next, NULL), YARD_ERR_TOO_LARGE);
    MUST(yard_snapshot_edit(world, changes, 4, &next, NULL));
    yard_snapshot_release(next);
    changes[0].shape.rect.width = -1;
    assert_int_equal(yard_snapshot_edit(world, changes, 1, &next, NULL), YARD_ERR_INVALID);
    yard_snapshot_release(world);
}

int main(void)
{
    struct CMUnitTest tests[4 + COUNT_OF(drawings)] = {
        cmocka_unit_test(lines_join_edge_to_edge_and_are_the_same_both_ways),
        cmocka_unit_test(polygon_is_its_line_and_what_that_winds_around),
        cmocka_unit_test(edits_leave_every_other_snapshot_alone),
        cmocka_unit_test(limits_hold_on_both_sides),
    };
    for (size_t i = 0; i < COUNT_OF(drawings); i++)
        tests[4 + i] = row_test(shape_has_these_cells, drawings[i]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
