/* A disc's sweep, at any radius, against the distance to every closed edge of a simulated map. */
#include "maps/cache/nav_data_internal.h"
#include "maps/nav/clearance.h"
#include "tests/support/must.h"
#include "tests/support/rig.h"
#include "tests/support/rng.h"
#include "tests/support/unit.h"

enum { WIDTH = 70, HEIGHT = 40, FENCES = 12 };

static double distance_to_line(yard_point point, yard_point from, yard_point to)
{
    yard_point along = yard_point_minus(to, from);
    double span = yard_dot(along, along);
    double share = span > 0 ? yard_dot(yard_point_minus(point, from), along) / span : 0;
    return yard_distance(point, yard_point_plus(from, along, fmin(1, fmax(0, share))));
}

static bool separates(yard_point from, yard_point to, yard_point a, yard_point b)
{
    yard_point along = yard_point_minus(to, from);
    return yard_cross(along, yard_point_minus(a, from)) *
               yard_cross(along, yard_point_minus(b, from)) <
           0;
}

/* To the edge between a cell and the one to its east or south. */
static double distance_to_edge(yard_point from, yard_point to, yard_absolute_cell cell,
                               yard_absolute_cell beyond)
{
    yard_point a = {beyond.x, beyond.y};
    yard_point b = {cell.x + 1, cell.y + 1};
    if (separates(from, to, a, b) && separates(a, b, from, to))
        return 0;
    return fmin(fmin(distance_to_line(a, from, to), distance_to_line(b, from, to)),
                fmin(distance_to_line(from, a, b), distance_to_line(to, a, b)));
}

static double room_along(const grid *map, const yard_absolute_cell *fences, size_t fence_count,
                         yard_point from, yard_point to)
{
    double min = grid_at(map, yard_absolute_cell_under(from)) ? INFINITY : 0;
    for (yard_absolute_cell at = {0, -1}; at.y < HEIGHT; at.y++) {
        for (at.x = -1; at.x < WIDTH; at.x++) {
            for (unsigned direction = YARD_EAST; direction <= YARD_SOUTH; direction += 2) {
                yard_absolute_cell beyond = cell_moved(at, direction, 1);
                if (!grid_at(map, at) != !grid_at(map, beyond))
                    min = fmin(min, distance_to_edge(from, to, at, beyond));
            }
        }
    }
    for (size_t i = 0; i < fence_count; i++)
        min = fmin(min, distance_to_edge(from, to, fences[2 * i], fences[2 * i + 1]));
    return min;
}

/* On a lattice of quarter cells, so that level, upright and touching lines are common. */
static yard_point point_in(rng *random, yard_rect cells)
{
    yard_absolute_cell quarter =
        rng_cell(random, (yard_rect){4 * cells.x, 4 * cells.y, 4 * cells.width, 4 * cells.height});
    return (yard_point){quarter.x / 4.0, quarter.y / 4.0};
}

static void a_disc_passes_just_where_it_has_room(NO_STATE)
{
    size_t passed = 0;
    for (uint64_t seed = 0; seed < 8; seed++) {
        rng random = {seed};
        grid map = grid_create((yard_rect){0, 0, WIDTH, HEIGHT}, 1);
        for (int i = 0; i < 20; i++)
            grid_set(&map, rng_cell(&random, map.bounds), 0);
        yard_absolute_cell fences[2 * FENCES];
        size_t fence_count = seed % 2 ? FENCES : 0;
        for (size_t i = 0; i < fence_count; i++) {
            fences[2 * i] = rng_cell(&random, yard_rect_grown(map.bounds, -1));
            fences[2 * i + 1] = cell_moved(fences[2 * i], i % 2 ? YARD_EAST : YARD_SOUTH, 1);
        }
        yard_snapshot *world = grid_to_snapshot(&map);
        const yard_change fence = {
            {YARD_SHAPE_CELLS, .points = fences, .point_count = 2 * fence_count},
            .action = YARD_PLACE,
            .feature = &(yard_feature){.traits.kind = YARD_FENCE, .name = "fence"}};
        edit_world(&world, &fence, fence_count > 0);
        rig engine = rig_create((yard_cache_options){0});
        rig_show_for(&engine, world, YARD_MODE_EXACT);
        for (int i = 0; i < 1000; i++) {
            yard_point from = point_in(&random, map.bounds);
            yard_point to =
                point_in(&random, yard_rect_grown(yard_rect_of(yard_cell_under(from)), i % 20));
            double room = room_along(&map, fences, fence_count, from, to);
            assert_false(yard_disc_can_sweep(engine.nav->grid, from, to, room + 0.001));
            assert_true(room < 0.001 || yard_disc_can_sweep(engine.nav->grid, from, to, room));
            passed += room >= 0.001;
        }
        rig_destroy(&engine);
        yard_snapshot_release(world);
        grid_destroy(&map);
    }
    assert_true(passed > 4000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_disc_passes_just_where_it_has_room)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
