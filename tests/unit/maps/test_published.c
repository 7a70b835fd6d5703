/* Against published lengths. PATHYARD_DATA names a folder with movingai/, dynamic/ and anyangle/ in
 * it. Every query is asked in `fast`, and one in PATHYARD_DATA_STRIDE (default 1) in `exact`. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/must.h"
#include "tests/support/path_check.h"
#include "tests/support/plane.h"
#include "tests/support/rig.h"
#include "tests/support/scenario.h"
#include "tests/support/unit.h"

enum { SKIPPED = 77 };

static void check_query(rig *engine, const scenario *loaded, const scenario_step *step,
                        yard_mode mode)
{
    yard_path_query query = {step->from, .goal.to = step->to, .mode = mode,
                             .output = YARD_OUTPUT_WAYPOINTS};
    yard_path path;
    bool found = yard_path_find(engine->nav, engine->searcher, &query, &path) == YARD_OK;
    assert_int_equal(yard_nav_reach(engine->nav, step->from, step->to) == YARD_OK, found);
    const char *fault = found ? path_check(&loaded->map, &query, &path).fault : NULL;
    if (found != (step->length >= 0))
        fault = "it is wrong about whether there is a path";
    else if (found && !scenario_length_matches(step->length, path.cost) &&
             (mode == YARD_MODE_EXACT || path.cost < step->length ||
              path.cost > 1.1 * step->length))
        fault = "the cost is wrong";
    if (fault)
        fail_msg("%s, [%d,%d] to [%d,%d], mode %d: %s (%f for %f)", loaded->name, step->from.x,
                 step->from.y, step->to.x, step->to.y, mode, fault, path.cost, step->length);
}

/* Patches are painted as two lists of cells, on the snapshot and on the plain map. */
static void lay_patch(scenario *loaded, const scenario_step *step, yard_snapshot **world)
{
    const grid *patch = &loaded->patches[step->patch];
    yard_absolute_cell *cells = must_allocate(2 * grid_area(patch), sizeof *cells);
    yard_change changes[2] = {
        {{YARD_SHAPE_CELLS, .points = cells}, .terrain = 0},
        {{YARD_SHAPE_CELLS, .points = cells + grid_area(patch)}, .terrain = 1}};
    for (size_t i = 0; i < grid_area(patch); i++) {
        yard_absolute_cell cell = {step->from.x + grid_cell(patch, i).x,
                                   step->from.y + grid_cell(patch, i).y};
        uint8_t terrain = patch->terrain[i];
        cells[terrain * grid_area(patch) + changes[terrain].shape.point_count++] = cell;
        grid_set(&loaded->map, cell, terrain);
    }
    edit_world(world, changes, 2);
    free(cells);
}

static void check_scenarios(const char *pattern, scenario (*read)(const char *path))
{
    const char *stride_text = getenv("PATHYARD_DATA_STRIDE");
    size_t stride = stride_text ? strtoul(stride_text, NULL, 10) : 1;
    glob_t files = scenario_files(getenv("PATHYARD_DATA"), pattern);
    for (size_t file = 0; file < files.gl_pathc; file++) {
        scenario loaded = read(files.gl_pathv[file]);
        rig engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
        yard_snapshot *world = grid_to_snapshot(&loaded.map);
        size_t queries = 0;
        for (const scenario_step *step = loaded.steps; step < loaded.steps + loaded.step_count;
             step++) {
            if (step->patch >= 0) {
                lay_patch(&loaded, step, &world);
                continue;
            }
            rig_show(&engine, world);
            check_query(&engine, &loaded, step, YARD_MODE_FAST);
            if (queries++ % (stride ? stride : 1) == 0)
                check_query(&engine, &loaded, step, YARD_MODE_EXACT);
        }
        print_message("%s: %zu queries\n", loaded.name, queries);
        assert_true(queries > 0);
        yard_snapshot_release(world);
        rig_destroy(&engine);
        scenario_destroy(&loaded);
    }
    globfree(&files);
}

static void static_scenarios(NO_STATE)
{
    check_scenarios("movingai/*.scen", scenario_read);
}

static void dynamic_scenarios(NO_STATE)
{
    check_scenarios("dynamic/*.scen", scenario_read_dynamic);
}

static void lengths_in_the_plane(NO_STATE)
{
    glob_t files = scenario_files(getenv("PATHYARD_DATA"), "anyangle/*");
    yard_any_angle search = {0};
    yard_polyline path = {0};
    for (size_t file = 0; file < files.gl_pathc; file++) {
        char name[128];
        size_t count;
        grid map = plane_map_for(files.gl_pathv[file], name);
        plane_query *queries = plane_queries_read(files.gl_pathv[file], &count);
        yard_snapshot *world = grid_to_snapshot(&map);
        rig engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
        rig_show_for(&engine, world, YARD_MODE_ANY_ANGLE);
        for (size_t i = 0; i < count; i++) {
            double length =
                plane_engine_length(&search, engine.nav, queries[i].from, queries[i].to, &path);
            if (!(fabs(length - queries[i].length) < 1e-6))
                fail_msg("%s, query %zu: %f for %f", name, i, length, queries[i].length);
        }
        print_message("%s: %zu queries\n", name, count);
        assert_true(count > 0);
        rig_destroy(&engine);
        yard_snapshot_release(world);
        free(queries);
        grid_destroy(&map);
    }
    yard_any_angle_clear(&search);
    free(path.items);
    globfree(&files);
}

int main(void)
{
    if (!getenv("PATHYARD_DATA")) {
        puts("skipped: PATHYARD_DATA does not name the published maps");
        return SKIPPED;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(static_scenarios),
                                       cmocka_unit_test(dynamic_scenarios),
                                       cmocka_unit_test(lengths_in_the_plane)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
