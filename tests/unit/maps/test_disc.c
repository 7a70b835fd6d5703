/* Profiles with a radius, against a disc that is tested on every edge of every wall. */
#include <stdlib.h>

#include "maps/cache/nav_data_internal.h"
#include "tests/support/crowd.h"
#include "tests/support/disc.h"
#include "tests/support/must.h"
#include "tests/support/simulated.h"
#include "tests/support/unit.h"

static const double radii[] = {0.001, 0.3, 0.5, 0.7, 1, 1.25, 1.41, 1.7, 2, 2.1, 2.82, 3.5, 5.2, 8};

static yard_point centre_at(const yard_nav_grid *nav, yard_cell place)
{
    return yard_point_plus(yard_plane_centre(nav->layout, place), (yard_point){1, 1},
                           nav->shape.inset);
}

static bool has_room_to_step(const disc_scene *scene, yard_segment step)
{
    for (int bend = 0; bend < (yard_grid_is_hex(scene->layout) ? YARD_HEX_BENDS : 1); bend++) {
        yard_point via = yard_step_bend(step, bend);
        if (disc_is_clear(scene, (yard_segment){step.from, via}, 1e-9) &&
            disc_is_clear(scene, (yard_segment){step.to, via}, 1e-9))
            return true;
    }
    return false;
}

/* Returns the number of its steps through pinches. */
static int check_place(const disc_scene *scene, const yard_nav_grid *nav, yard_cell at)
{
    yard_point centre = centre_at(nav, at);
    bool fits = disc_is_clear(scene, (yard_segment){centre, centre}, 1e-9);
    assert_int_equal(yard_nav_cost(nav, at) != 0, fits);
    int pinches = 0;
    for (unsigned direction = 0; fits && direction < YARD_AXES; direction++) {
        yard_cell to = yard_cell_moved(at, direction, 1);
        bool is_step = yard_grid_adjoins(nav->layout, at, to);
        int sides = yard_is_free(nav, at.x, to.y) + yard_is_free(nav, to.x, at.y);
        bool is_diagonal = !is_step && !yard_nav_is_hex(nav) && sides != 1;
        bool is_allowed = (is_step || is_diagonal) &&
                          has_room_to_step(scene, (yard_segment){centre, centre_at(nav, to)});
        assert_int_equal(yard_step_cost_sum(nav, at, direction) != 0, is_allowed);
        pinches += is_allowed && is_diagonal && sides == 0;
    }
    return pinches;
}

static void places_and_steps_are_those_with_room(NO_STATE)
{
    int pinches = 0;
    for (uint64_t seed = 0; seed < 2 * YARD_COUNT_OF(radii); seed++) {
        rng random = {seed};
        double radius = radii[seed / 2];
        grid map = disc_rocky_map(radius + 0.3, 48 + (int32_t)(3 * radius), &random);
        yard_grid layout = seed % 2 ? YARD_GRID_ODD_R + seed / 2 % 4 : YARD_GRID_SQUARE;
        disc_scene scene = disc_scene_create(&map, layout, radius);
        yard_snapshot *world = disc_world(&scene);
        disc_add_fences(&scene, &world, &random);
        rig engine = rig_create((yard_cache_options){0});
        rig_show_for(&engine, world, YARD_MODE_EXACT);
        for (size_t i = 0; i < grid_area(&map); i++)
            pinches += check_place(&scene, engine.nav->grid, yard_coordinates(grid_cell(&map, i)));
        rig_destroy(&engine);
        yard_snapshot_release(world);
        disc_scene_destroy(&scene);
        grid_destroy(&map);
    }
    assert_true(pinches > 10);
}

static void updated_grids_equal_rebuilt_ones(NO_STATE)
{
    for (uint64_t seed = 0; seed < YARD_COUNT_OF(radii); seed++) {
        rng random = {seed};
        grid map = disc_rocky_map(2 * radii[seed] + 1, 97, &random);
        const disc_scene scene = {&map, seed % 2 ? YARD_GRID_SQUARE : 1 + seed / 2 % 4,
                                  .radius = radii[seed]};
        yard_snapshot *world = disc_world(&scene);
        rig kept = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
        for (int round = 0; round < 5; round++) {
            rig fresh = rig_create((yard_cache_options){0});
            rig_show_for(&kept, world, YARD_MODE_EXACT);
            rig_show_for(&fresh, world, YARD_MODE_EXACT);
            const yard_nav_grid *one = kept.nav->grid;
            const yard_nav_grid *other = fresh.nav->grid;
            assert_true(yard_hash_equal(yard_interned_name(one->component_tree),
                                        yard_interned_name(other->component_tree)));
            assert_true(yard_hash_equal(yard_interned_name(one->walls->component_tree),
                                        yard_interned_name(other->walls->component_tree)));
            rig_destroy(&fresh);
            simulate_edit(&world, &random);
        }
        rig_destroy(&kept);
        yard_snapshot_release(world);
        grid_destroy(&map);
    }
}

static void any_angle_paths_are_clear_and_nearly_shortest(NO_STATE)
{
    size_t compared = 0;
    size_t near = 0;
    for (uint64_t seed = 0; seed < 2 * YARD_COUNT_OF(radii); seed++) {
        rng random = {seed};
        double radius = radii[seed / 2];
        grid map = disc_rocky_map(1.5 * radius + 0.5, 34 + (int32_t)(6 * radius), &random);
        disc_scene scene = disc_scene_create(&map, YARD_GRID_SQUARE, radius);
        yard_snapshot *world = disc_world(&scene);
        if (seed % 2 && radius > 0.5)
            disc_add_fences(&scene, &world, &random);
        rig engine = rig_create((yard_cache_options){0});
        rig_show_for(&engine, world, YARD_MODE_ANY_ANGLE);
        const yard_nav_grid *nav = engine.nav->grid;
        const yard_point inset = {nav->shape.inset, nav->shape.inset};
        for (int i = 0; i < 30; i++) {
            yard_path_query query = {.from = disc_random_place(engine.nav, map.bounds, &random),
                                     .mode = YARD_MODE_ANY_ANGLE};
            query.goal.to = disc_random_place(engine.nav, map.bounds, &random);
            if (yard_nav_reach(engine.nav, query.from, query.goal.to) != YARD_OK)
                continue;
            yard_path path = rig_path(&engine, query);
            yard_segment leg = {.to = centre_at(nav, yard_coordinates(query.from))};
            const yard_segment ends = {leg.to, centre_at(nav, yard_coordinates(query.goal.to))};
            for (size_t at = 1; at < path.point_count; at++) {
                leg = (yard_segment){
                    leg.to,
                    yard_point_plus(yard_point_coordinates(path.plane_points[at]), inset, 1)};
                assert_true(disc_is_clear(&scene, leg, 2e-7));
            }
            assert_true(yard_distance(leg.to, ends.to) == 0);
            compared += i < 2;
            near += i < 2 && path.cost <= 1.005 * disc_shortest(&scene, ends.from, ends.to);
        }
        rig_destroy(&engine);
        yard_snapshot_release(world);
        disc_scene_destroy(&scene);
        grid_destroy(&map);
    }
    assert_true(compared > 40 && near >= compared * 9 / 10);
}

static void a_lone_agent_arrives_without_overlap(NO_STATE)
{
    for (uint64_t seed = 0; seed < 8 * YARD_COUNT_OF(radii); seed++) {
        rng random = {seed};
        double radius = radii[seed / 8];
        grid map = disc_rocky_map(1.2 * radius + 0.5, 34 + (int32_t)(6 * radius), &random);
        disc_scene scene = disc_scene_create(&map, YARD_GRID_SQUARE, radius);
        crowd lone = crowd_create(1, &map);
        yard_snapshot_release(lone.world.snapshot);
        lone.world.snapshot = disc_world(&scene);
        disc_add_fences(&scene, &lone.world.snapshot, &random);
        lone.world.profile = yard_snapshot_profile(lone.world.snapshot, "default");
        rig_show(&lone.engine, lone.world.snapshot);
        const yard_nav_data *nav = lone.world.nav = lone.engine.nav;
        yard_absolute_cell from = disc_random_place(nav, map.bounds, &random);
        yard_absolute_cell to = disc_random_place(nav, map.bounds, &random);
        while (yard_nav_reach(nav, from, to) != YARD_OK)
            to = disc_random_place(nav, map.bounds, &random);
        yard_agent *agent = lone.agents;
        *agent = (yard_agent){.position = on_ground(centre_at(nav->grid, yard_coordinates(from))),
                              .target = on_ground(centre_at(nav->grid, yard_coordinates(to))),
                              .has_target = true,
                              .within = 0.1,
                              .radius = radius,
                              .max_speed = 4};
        for (int step = 0; step < 2000 && lone.results->status != YARD_ANSWER_ARRIVED; step++) {
            yard_point before = from_above(agent->position);
            MUST(crowd_steer(&lone));
            crowd_move(&lone);
            assert_true(
                disc_is_clear(&scene, (yard_segment){before, from_above(agent->position)}, 1e-6));
        }
        if (lone.results->status != YARD_ANSWER_ARRIVED)
            fail_msg("seed %d: it stopped at (%g, %g) with status %d", (int)seed, agent->position.x,
                     agent->position.y, (int)lone.results->status);
        disc_scene_destroy(&scene);
        crowd_destroy(&lone);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(places_and_steps_are_those_with_room),
        cmocka_unit_test(updated_grids_equal_rebuilt_ones),
        cmocka_unit_test(any_angle_paths_are_clear_and_nearly_shortest),
        cmocka_unit_test(a_lone_agent_arrives_without_overlap),
    };
    narrow_for_thread_sanitizer();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
