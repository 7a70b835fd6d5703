/* Smooth paths on simulated squares, against a disc that is swept by brute force. */
#include <stdlib.h>

#include "maps/cache/nav_data_internal.h"
#include "maps/nav/fixed_cost.h"
#include "maps/query/probes/probes.h"
#include "maps/search/smooth.h"
#include "tests/support/disc.h"
#include "tests/support/must.h"
#include "tests/support/rig.h"
#include "tests/support/simulated.h"
#include "tests/support/unit.h"

enum { PATHS = 12, FLOORS = 3 };

/* 0 is a unit of one cell. */
static const double radii[] = {0, 0.3, 0.5, 0, 0.8, 1, 0, 1.3, 2, 2.1, 3.7};

static uint64_t seed_count(void)
{
    const char *given = getenv("PATHYARD_SEEDS");
    return given ? strtoull(given, NULL, 10) : 4 * COUNT_OF(radii);
}

/* Some are wider than a sleeve, and have few rocks. */
static grid map_for(uint64_t seed, double radius, rng *random)
{
    const yard_rect bounds = {0, 0, 70, 50};
    if (seed % 4 == 0 && radius <= 0.5)
        return simulated_map(seed % 8 ? LAND_MAZE : LAND_SCATTERED_25, bounds, random);
    if (seed % 4 != 1)
        return disc_rocky_map(1.5 * radius + 0.5, 64, random);
    grid map = grid_create((yard_rect){0, 0, 450, 150}, 1);
    for (int i = 0; i < 6; i++) {
        const yard_absolute_cell at = rng_cell(random, map.bounds);
        grid_fill(&map, (yard_rect){at.x, at.y, i % 2 ? 150 : 2, i % 2 ? 1 : 70}, 0);
    }
    return map;
}

static yard_point centre_at(const yard_nav_grid *nav, yard_absolute_cell place)
{
    return yard_unit_centre_at(nav, yard_centre_of(yard_coordinates(place)));
}

/* Somewhere within the place that the unit has room at. */
static yard_absolute_point position_on(const disc_scene *scene, yard_point centre, rng *random)
{
    const yard_absolute_cell tenths = rng_cell(random, (yard_rect){-4, -4, 9, 9});
    const yard_point at = yard_point_plus(centre, (yard_point){tenths.x, tenths.y}, 0.1);
    return yard_point_with_floor(
        disc_is_clear(scene, (yard_segment){centre, at}, 1e-9) ? at : centre, 0);
}

static yard_segment between(yard_absolute_point from, yard_absolute_point to)
{
    return (yard_segment){yard_point_coordinates(from), yard_point_coordinates(to)};
}

static double distance_between(yard_absolute_point from, yard_absolute_point to)
{
    return yard_distance(yard_point_coordinates(from), yard_point_coordinates(to));
}

/* Returns its length. */
static double check_path(rig *engine, const disc_scene *scene, yard_path_query query)
{
    query.output = YARD_OUTPUT_WAYPOINTS;
    const double cost_of_steps = rig_path(engine, query).cost;
    query.output = YARD_OUTPUT_SMOOTH;
    const yard_path path = rig_path(engine, query);
    const yard_absolute_point *points = path.plane_points;
    assert_true(distance_between(points[0], query.from_point) < 1e-9);
    assert_true(distance_between(points[path.point_count - 1], query.goal.point) < 1e-9);
    double length = 0;
    for (size_t i = 1; i < path.point_count; i++) {
        assert_true(disc_is_clear(scene, between(points[i - 1], points[i]), 1e-6));
        assert_true(distance_between(points[i - 1], points[i]) > 0);
        assert_true(i < 2 || !disc_is_clear(scene, between(points[i - 2], points[i]), -1e-6));
        length += distance_between(points[i - 1], points[i]);
    }
    assert_true(fabs(path.cost - length) < 1e-6);
    assert_true(length < cost_of_steps + 1e-4);
    yard_verdict verdict;
    const yard_points_check check = {
        .points = points, .count = path.point_count, .has_positions = true};
    MUST(yard_check_points(engine->nav, engine->searcher, &check, &verdict));
    assert_true(verdict.is_valid);
    return length;
}

/* It turns back, winds round rocks and crosses itself, as no shortest path does. */
static yard_run_path random_walk(const yard_nav_grid *nav, yard_cell at, rng *random)
{
    yard_run_path runs = {0};
    for (int i = 0; i < 60; i++) {
        const unsigned direction = rng_next(random) % YARD_DIRECTIONS;
        for (uint64_t steps = rng_next(random) % (i % 9 ? 8 : 400);
             steps > 0 && yard_step_cost_sum(nav, at, direction); steps--) {
            yard_run_path_add(&runs, direction, 1);
            at = yard_nav_neighbour(nav, at, direction);
        }
    }
    return runs;
}

/* Smooths it, and returns the length. The scene is the world as seen from above. */
static double check_walk(const yard_nav_grid *nav, const disc_scene *scene, yard_cell from,
                         const yard_run_path *runs)
{
    const yard_run_path_total steps = yard_run_path_add_up(nav, from, runs);
    const yard_collider collider = yard_collider_of(nav, false);
    yard_polyline path = {0};
    assert_true(yard_smooth(&collider, from, runs, &(yard_path_ends){0}, &path, (yard_stop){0}));
    assert_true(yard_distance(path.items[0].point, yard_centre_of(from)) == 0);
    assert_true(yard_distance(path.items[path.count - 1].point, yard_centre_of(steps.end)) == 0);
    double length = 0;
    for (size_t i = 1; i < path.count; i++) {
        const yard_segment leg = {path.items[i - 1].point, path.items[i].point};
        const yard_segment from_above = between(yard_point_absolute(nav, leg.from, true),
                                                yard_point_absolute(nav, leg.to, true));
        assert_true(disc_is_clear(scene, from_above, 1e-6));
        assert_true(yard_collider_can_sweep(&collider, leg));
        length += yard_distance(from_above.from, from_above.to);
    }
    assert_true(length < yard_fixed_to_real(steps.cost) + 1e-3);
    free(path.items);
    return length;
}

static void paths_are_clear_and_have_no_needless_bend(NO_STATE)
{
    for (uint64_t seed = 0; seed < seed_count(); seed++) {
        rng random = {seed};
        const double radius = radii[seed % COUNT_OF(radii)];
        grid map = map_for(seed, radius, &random);
        disc_scene scene = disc_scene_create(&map, YARD_GRID_SQUARE, radius);
        yard_snapshot *world = disc_world(&scene);
        if (seed % 3 == 0)
            disc_add_fences(&scene, &world, &random);
        scene.radius = radius > 0 ? radius : 0.5;
        rig engine = rig_create((yard_cache_options){0});
        rig_show_for(&engine, world, YARD_MODE_EXACT);
        const yard_nav_grid *nav = engine.nav->grid;
        for (int i = 0; i < PATHS && nav->component_tree->highest_cost; i++) {
            yard_path_query query = {.from = disc_random_place(engine.nav, map.bounds, &random),
                                     .has_positions = true,
                                     .mode = YARD_MODE_EXACT,
                                     .varies = i % 4 == 0};
            query.goal.to = disc_random_place(engine.nav, map.bounds, &random);
            query.goal.has_positions = true;
            const yard_segment centres = {centre_at(nav, query.from),
                                          centre_at(nav, query.goal.to)};
            query.from_point = i % 2 ? position_on(&scene, centres.from, &random)
                                     : yard_point_with_floor(centres.from, 0);
            query.goal.point = i % 2 ? position_on(&scene, centres.to, &random)
                                     : yard_point_with_floor(centres.to, 0);
            if (yard_nav_reach(engine.nav, query.from, query.goal.to) == YARD_OK)
                check_path(&engine, &scene, query);
            const yard_run_path runs = random_walk(nav, yard_nav_local(nav, query.from), &random);
            check_walk(nav, &scene, yard_nav_local(nav, query.from), &runs);
            free(runs.runs.items);
        }
        rig_destroy(&engine);
        yard_snapshot_release(world);
        disc_scene_destroy(&scene);
        grid_destroy(&map);
    }
}

/* Walls from either side in turn leave one route, so the shortest path is the taut one. */
static void a_disc_is_pulled_taut(NO_STATE)
{
    for (size_t i = 0; i < COUNT_OF(radii); i++) {
        if (radii[i] == 0)
            continue;
        rng random = {i};
        grid map = grid_create((yard_rect){0, 0, 70, 70}, 1);
        for (int32_t wall = 1; wall < 5; wall++) {
            const int32_t length = 25 + (int32_t)(rng_next(&random) % 30);
            const int32_t start = wall % 2 ? 0 : 70 - length;
            grid_fill(&map,
                      i % 2 ? (yard_rect){start, 14 * wall, length, wall}
                            : (yard_rect){14 * wall, start, wall, length},
                      0);
        }
        disc_scene scene = disc_scene_create(&map, YARD_GRID_SQUARE, radii[i]);
        yard_snapshot *world = disc_world(&scene);
        rig engine = rig_create((yard_cache_options){0});
        rig_show(&engine, world);
        yard_path_query query = {
            .from = {1, 1}, .goal = {.to = {62, 62}, .has_positions = true}, .has_positions = true};
        query.from_point = position_on(&scene, centre_at(engine.nav->grid, query.from), &random);
        query.goal.point = position_on(&scene, centre_at(engine.nav->grid, query.goal.to), &random);
        /* Each of up to eight corners is a bend or two in place of an arc. */
        assert_true(check_path(&engine, &scene, query) <
                    disc_shortest(&scene, yard_point_coordinates(query.from_point),
                                  yard_point_coordinates(query.goal.point)) +
                        8 * fmin(0.3, radii[i] / 5));
        rig_destroy(&engine);
        yard_snapshot_release(world);
        disc_scene_destroy(&scene);
        grid_destroy(&map);
    }
}

/* It crosses more rows than one sleeve holds. */
static void a_winding_path_bends_only_at_the_ends_of_walls(NO_STATE)
{
    enum { LANES = 101, HEIGHT = 200 };
    grid map = grid_create((yard_rect){0, 0, 2 * LANES - 1, HEIGHT}, 1);
    for (int32_t wall = 0; wall + 1 < LANES; wall++)
        grid_fill(&map, (yard_rect){2 * wall + 1, wall % 2, 1, HEIGHT - 1}, 0);
    rig engine = rig_create_for(&map);
    const yard_path path =
        rig_path(&engine, (yard_path_query){.goal.to = {2 * LANES - 2, HEIGHT - 1},
                                            .output = YARD_OUTPUT_SMOOTH});
    assert_int_equal(path.point_count, 2 * LANES);
    assert_true(fabs(path.cost - (LANES * (HEIGHT + 1) - 2)) < 1e-6);
    rig_destroy(&engine);
    grid_destroy(&map);
}

/* Slanting and upright bands, so that ramps run every way and meet. */
static yard_absolute_cell on_its_floor(yard_absolute_cell cell, int32_t width)
{
    cell.floor = ((cell.x + 2 * cell.y) / (3 * width) + cell.x / width + cell.y / width) % FLOORS;
    return cell;
}

/* The same ground with its cells dealt out to floors, and ramps wherever free ones part. */
static yard_snapshot *patchwork_of(const disc_scene *scene, int32_t width)
{
    const grid *map = scene->map;
    uint8_t *terrain = must_allocate(FLOORS, grid_area(map));
    yard_absolute_cell *edges = must_allocate(4 * grid_area(map), sizeof *edges);
    size_t count = 0;
    for (size_t i = 0; i < grid_area(map); i++) {
        const yard_absolute_cell own = on_its_floor(grid_cell(map, i), width);
        terrain[(size_t)own.floor * grid_area(map) + i] = map->terrain[i];
        for (unsigned direction = YARD_EAST; direction <= YARD_SOUTH; direction += 2) {
            const yard_absolute_cell next = on_its_floor(cell_moved(own, direction, 1), width);
            if (next.floor != own.floor && map->terrain[i] && grid_at(map, next)) {
                edges[count++] = own;
                edges[count++] = next;
            }
        }
    }
    yard_snapshot *world;
    MUST(yard_snapshot_create((yard_world_spec){map->bounds, .terrain = terrain, .floors = FLOORS},
                              &world));
    yard_feature profile = yard_default_profile;
    profile.traits.profile.radius_millionths = (uint32_t)lrint(scene->radius * 1e6);
    const yard_feature ramp = {.traits = {.kind = YARD_FENCE, .fence.is_ramp = true},
                               .name = "ramp"};
    const yard_change changes[] = {{.action = YARD_PLACE, .feature = &profile},
                                   {{YARD_SHAPE_CELLS, .points = edges, .point_count = count},
                                    .action = YARD_PLACE,
                                    .feature = &ramp}};
    edit_world(&world, changes, 2);
    free(edges);
    free(terrain);
    return world;
}

static void ramps_change_nothing_as_seen_from_above(NO_STATE)
{
    for (uint64_t seed = 0; seed < seed_count() / 2; seed++) {
        rng random = {seed};
        const double radius = radii[seed % COUNT_OF(radii)];
        grid map = map_for(seed, radius, &random);
        disc_scene scene = disc_scene_create(&map, YARD_GRID_SQUARE, radius);
        yard_snapshot *worlds[2] = {
            disc_world(&scene),
            patchwork_of(&scene, map.bounds.height / (2 + (int32_t)(seed % 5)))};
        scene.radius = radius > 0 ? radius : 0.5;
        rig engines[2] = {rig_create((yard_cache_options){0}), rig_create((yard_cache_options){0})};
        for (int i = 0; i < 2; i++)
            rig_show_for(&engines[i], worlds[i], YARD_MODE_EXACT);
        const yard_nav_grid *nav = engines[1].nav->grid;
        for (int i = 0; i < PATHS && nav->component_tree->highest_cost; i++) {
            yard_cell from;
            do
                from = yard_coordinates(rng_cell(&random, yard_nav_cells(nav)));
            while (!yard_nav_cost(nav, from));
            const yard_run_path runs = random_walk(nav, from, &random);
            const double flat = check_walk(engines[0].nav->grid, &scene,
                                           yard_cell_on_floor(nav->floors, from, 0), &runs);
            assert_true(fabs(check_walk(nav, &scene, from, &runs) - flat) < 1e-6);
            free(runs.runs.items);
        }
        for (int i = 0; i < 2; i++) {
            rig_destroy(&engines[i]);
            yard_snapshot_release(worlds[i]);
        }
        disc_scene_destroy(&scene);
        grid_destroy(&map);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_are_clear_and_have_no_needless_bend),
        cmocka_unit_test(a_disc_is_pulled_taut),
        cmocka_unit_test(a_winding_path_bends_only_at_the_ends_of_walls),
        cmocka_unit_test(ramps_change_nothing_as_seen_from_above)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
