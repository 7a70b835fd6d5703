/* The hierarchy over floors, against plain Dijkstra and against a rebuild. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "maps/cache/nav_data_internal.h"
#include "maps/query/path/matrix.h"
#include "tests/support/must.h"
#include "tests/support/path_check.h"
#include "tests/support/storeys.h"
#include "tests/support/unit.h"

enum { WORLDS = 20, VERSIONS = 3, STARTS = 16, MAX_GOALS = 3 };

static const yard_cache_options roomy = {.budget_bytes = RIG_BUDGET_BYTES};

typedef struct {
    int seed;
    rng random;
    storey_plan plan;
    yard_snapshot *world;
    int link_count;
    rig engine, fresh;
    yard_absolute_cell goals[MAX_GOALS];
    size_t goal_count;
    double *shortest;
    double found_sum, true_sum;
    size_t climbs, ladders, remaining, patches, restored;
} trial;

#define CHECK(work, condition)                                                                     \
    do {                                                                                           \
        if (!(condition))                                                                          \
            fail_msg("seed %d: %s", (work)->seed, #condition);                                     \
    } while (0)

static void check_tables(trial *work, const yard_cluster *kept, const yard_cluster *built)
{
    CHECK(work, yard_hash_equal(yard_interned_name(kept), yard_interned_name(built)));
    const uint32_t count = yard_boundary_total(&built->boundary);
    size_t wrong = 0;
    for (uint32_t from = 0; from < count; from++) {
        yard_row_buffer buffer;
        const yard_row row = yard_cluster_read_row(kept, from, &buffer);
        for (uint32_t to = 0; to < count; to++)
            wrong += yard_row_at(row, to) != yard_cluster_distance(built, to, from);
    }
    CHECK(work, wrong == 0);
    work->patches += kept->patch != NULL;
    for (uint32_t i = 0; kept->column && i < kept->column->edges.count; i++)
        work->ladders += kept->column->edges.items[i].shift != 0;
    for (int32_t part = 0; part < yard_cluster_part_count(built); part++)
        check_tables(work, yard_cluster_part(kept, part), yard_cluster_part(built, part));
}

/* Portals add a few steps at each border, and cheap links make a way cross many for its cost. */
static void check_excess(const trial *work, double found, double truth)
{
    const double slack = 24.0 * work->engine.nav->grid->component_tree->highest_cost;
    if (!(found >= truth * 0.9999 && found <= truth * 1.3 + slack))
        fail_msg("seed %d: %f for %f", work->seed, found, truth);
}

static double matrix_cost(trial *work, yard_absolute_cell from)
{
    yard_targets *targets;
    double cost;
    MUST(yard_targets_create(work->engine.nav, work->engine.searcher, YARD_MODE_FAST, false,
                             work->goals, 1, &targets));
    MUST(yard_targets_measure(targets, work->engine.searcher, from, &cost));
    yard_targets_destroy(targets);
    return cost;
}

static void check_path(trial *work, yard_absolute_cell from)
{
    const yard_nav_grid *nav = work->engine.nav->grid;
    const double truth = storeys_cost_at(nav, work->shortest, from);
    const yard_goal one = {.to = work->goals[0]};
    const yard_goal many = {.cells = work->goals, .count = work->goal_count};
    yard_path_query query = {from, work->goal_count > 1 ? many : one, .output = YARD_OUTPUT_CELLS};
    yard_path path;
    yard_status status = yard_path_find(work->fresh.nav, work->fresh.searcher, &query, &path);
    const uint64_t rebuilt = path_fingerprint(status, &path);
    status = yard_path_find(work->engine.nav, work->engine.searcher, &query, &path);
    CHECK(work, path_fingerprint(status, &path) == rebuilt);
    CHECK(work, (status == YARD_OK) == !isinf(truth));
    if (status != YARD_OK)
        return;
    CHECK(work, memcmp(path.points, &from, sizeof from) == 0);
    CHECK(work,
          memcmp(&path.points[path.point_count - 1], &work->goals[path.goal], sizeof from) == 0);
    const double walked = storeys_walk(nav, &path);
    CHECK(work, fabs(walked - path.cost) < 1e-3 + walked * 1e-5);
    check_excess(work, walked, truth);
    work->climbs += from.floor != work->goals[path.goal].floor;
    work->found_sum += walked;
    work->true_sum += truth;
    query.output = YARD_OUTPUT_COST;
    const double cost = rig_path(&work->engine, query).cost;
    CHECK(work, cost >= walked * (1 - 1e-5) - 1e-3);
    check_excess(work, cost, truth);
    CHECK(work, work->goal_count > 1 || fabs(matrix_cost(work, from) - cost) < 1e-6);
}

static yard_absolute_cell cell_near(trial *work, yard_absolute_cell centre, int32_t reach)
{
    const yard_rect around = yard_rect_grown(yard_rect_of(yard_coordinates(centre)), reach);
    return storeys_cell(&work->plan, around, &work->random);
}

static void check_version(trial *work, int starts)
{
    work->fresh = rig_create(roomy);
    rig_show(&work->fresh, work->world);
    rig_show(&work->engine, work->world);
    const yard_hierarchy *hierarchy = work->engine.nav->hierarchy;
    check_tables(work, hierarchy->root, work->fresh.nav->hierarchy->root);
    work->remaining += hierarchy->links.remaining_count;
    const yard_nav_grid *nav = hierarchy->grid;
    const size_t wanted = rng_percent(&work->random, 60) ? 1 : MAX_GOALS;
    work->goal_count = 0;
    for (int tries = 0; tries < 1000 && work->goal_count < wanted; tries++) {
        const yard_absolute_cell cell = storeys_cell(&work->plan, nav->bounds, &work->random);
        work->goals[work->goal_count] = cell;
        work->goal_count += yard_nav_cost(nav, yard_nav_local(nav, cell)) > 0;
    }
    work->shortest = storeys_shortest(nav, work->goals, work->goal_count);
    for (int i = 0; work->goal_count > 0 && i < starts; i++)
        check_path(work, cell_near(work, work->goals[0], i % 4 ? YARD_MAX_SIDE : 12));
    free(work->shortest);
    rig_destroy(&work->fresh);
}

static void place_link(trial *work, int number)
{
    static const int32_t reaches[] = {1, 3, 8, 40, 70};
    rng *random = &work->random;
    char name[16];
    snprintf(name, sizeof name, "link%d", number);
    yard_feature link = {.name = name, .traits = {.kind = YARD_LINK}};
    link.traits.link.from = storeys_cell(&work->plan, work->plan.bounds, random);
    const int32_t reach = reaches[rng_between(random, 0, 4)];
    do
        link.traits.link.to = cell_near(work, link.traits.link.from, reach);
    while (memcmp(&link.traits.link.from, &link.traits.link.to, sizeof link.traits.link.to) == 0);
    link.traits.link.both_ways = work->seed % 2 || rng_percent(random, 60);
    link.traits.link.cost = (uint32_t)rng_between(random, 0, 40);
    edit_world(&work->world, &(yard_change){.action = YARD_PLACE, .feature = &link}, 1);
}

static void begin_world(trial *work)
{
    static const int link_counts[] = {0, 0, 6, 20, 200};
    rng *random = &work->random;
    storey_plan *plan = &work->plan;
    *plan = (storey_plan){(land)(work->seed % LAND_COUNT), .bounds = simulated_bounds(70, random)};
    plan->bounds.width += work->seed % 7 == 1 ? 4 : 80;
    plan->bounds.height += work->seed % 7 == 1 ? 4 : 40;
    plan->layout =
        rng_percent(random, 25) ? (yard_grid)rng_between(random, 1, 4) : YARD_GRID_SQUARE;
    plan->floors = rng_between(random, 2, 4);
    plan->stairs = rng_between(random, 1, 30);
    plan->scattered = rng_percent(random, 30) ? 300 : 0;
    work->world = storeys_create(*plan, random);
    yard_feature profile = yard_default_profile;
    if (plan->layout == YARD_GRID_SQUARE) {
        profile.traits.profile.diagonal = (uint32_t)rng_between(random, 0, YARD_DIAGONAL_NEVER);
        profile.traits.profile.size = rng_percent(random, 15) ? 2 : 1;
    }
    if (plan->layout != YARD_GRID_SQUARE || profile.traits.profile.diagonal == YARD_DIAGONAL_NEVER)
        profile.traits.profile.charges_entry = rng_percent(random, 50);
    edit_world(&work->world, &(yard_change){.action = YARD_PLACE, .feature = &profile}, 1);
    work->link_count = link_counts[rng_between(random, 0, land_is_uniform(plan->kind) ? 4 : 3)];
    for (int i = 0; i < work->link_count; i++)
        place_link(work, i);
}

static void edit(trial *work)
{
    rng *random = &work->random;
    if (work->link_count > 0)
        place_link(work, rng_between(random, 0, work->link_count));
    if (rng_percent(random, 50))
        storeys_place_stair(&work->world, &work->plan,
                            rng_between(random, 0, work->plan.stairs - 1), random);
    const yard_absolute_cell at = storeys_cell(&work->plan, work->plan.bounds, random);
    const uint8_t terrain = rng_percent(random, 12) ? 3 : (uint8_t)rng_between(random, 0, 1);
    edit_world(&work->world,
               &(yard_change){{.rect = {at.x, at.y, 4, 3}}, terrain, .floor = at.floor}, 1);
}

/* Leaves only a remnant of the instance. */
static void evict_instance(trial *work, yard_snapshot *base)
{
    rig_show(&work->engine, base);
    while (yard_nav_look_for(work->engine.cache, work->world, (yard_nav_spec){0}) !=
               YARD_NAV_ABSENT &&
           yard_cache_evict(work->engine.cache, 1))
        continue;
    rig_show(&work->engine, work->world);
    for (size_t i = 0; i < yard_nav_tile_count(work->engine.nav->grid); i++)
        work->restored += !work->engine.nav->hierarchy->leaves[i]->has_fields;
}

static void results_agree_with_dijkstra_and_with_a_rebuild(NO_STATE)
{
    const char *setting = getenv("PATHYARD_SEEDS");
    const int seeds = setting ? (int)strtol(setting, NULL, 10) : WORLDS;
    trial work = {0};
    for (work.seed = 0; work.seed < seeds; work.seed++) {
        work.random = (rng){(uint64_t)work.seed};
        begin_world(&work);
        work.engine = rig_create(roomy);
        yard_snapshot *base = work.world;
        check_version(&work, STARTS);
        if (work.seed % 3)
            MUST(yard_snapshot_fork(base, &work.world));
        else
            yard_snapshot_retain(base);
        for (int version = 1; version < VERSIONS; version++) {
            edit(&work);
            rig_show(&work.engine, work.world);
            if (work.seed % 3 == version)
                evict_instance(&work, base);
            check_version(&work, STARTS);
        }
        yard_nav_close(work.engine.nav);
        work.engine.nav = NULL;
        yard_cache_evict(work.engine.cache, RIG_BUDGET_BYTES);
        CHECK(&work, yard_cache_read_stats(work.engine.cache).bytes == 0);
        rig_destroy(&work.engine);
        yard_snapshot_release(work.world);
        yard_snapshot_release(base);
    }
    assert_true(work.climbs > 100 && work.ladders > 100 && work.remaining > 100);
    assert_true(work.patches > 0 && work.restored > 0);
    assert_true(work.found_sum < 1.01 * work.true_sum);
}

/* Every step in a square changes floor, so each of its cells is a local component. */
static void place_chessboard(yard_snapshot **world, yard_rect square)
{
    yard_absolute_cell *cells = must_allocate(4 * yard_rect_area(square), sizeof *cells);
    size_t count = 0;
    for (int32_t y = square.y; y < square.y + square.height; y++)
        for (int32_t x = square.x; x < square.x + square.width; x++)
            for (int32_t east = 0; east < 2; east++) {
                cells[count++] = (yard_absolute_cell){x, y, (x + y) % 2};
                cells[count++] = (yard_absolute_cell){x + east, y + !east, (x + y + 1) % 2};
            }
    const yard_feature ramp = {.name = "board", .traits = {.kind = YARD_FENCE, .fence.is_ramp = 1}};
    edit_world(world,
               &(yard_change){{YARD_SHAPE_CELLS, .points = cells, .point_count = count},
                              .action = YARD_PLACE,
                              .feature = &ramp},
               1);
    free(cells);
}

static void ramps_too_dense_for_tables_are_searched(NO_STATE)
{
    trial work = {.plan = {LAND_OPEN, {0, 0, 130, 70}, .floors = 2}, .engine = rig_create(roomy)};
    work.world = storeys_create(work.plan, &work.random);
    yard_feature profile = yard_default_profile;
    profile.traits.profile.diagonal = YARD_DIAGONAL_NEVER;
    edit_world(&work.world, &(yard_change){.action = YARD_PLACE, .feature = &profile}, 1);
    const int32_t sides[] = {4, 40, 44, 6};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        place_chessboard(&work.world, (yard_rect){40, 10, sides[i], sides[i]});
        place_link(&work, (int)i);
        check_version(&work, 4 * STARTS);
        assert_int_equal(yard_hierarchy_has_tables(work.engine.nav->hierarchy), sides[i] < 10);
    }
    assert_true(work.climbs > 50);
    rig_destroy(&work.engine);
    yard_snapshot_release(work.world);
}

static void a_world_too_deep_for_tables_is_searched(NO_STATE)
{
    trial work = {.plan = {LAND_OPEN, {0, 0, 96, 96}, .floors = YARD_MAX_FLOORS},
                  .engine = rig_create(roomy)};
    MUST(yard_snapshot_create((yard_world_spec){work.plan.bounds, .floors = work.plan.floors},
                              &work.world));
    yard_absolute_cell black[96 * 48];
    for (int32_t i = 0; i < (int32_t)COUNT_OF(black); i++)
        black[i] = (yard_absolute_cell){.x = i % 96, .y = i / 96 * 2 + i % 2};
    /* Cells that touch only at corners make the most runs. Then all but two floors are emptied. */
    for (int is_deep = 1; is_deep >= 0; is_deep--) {
        for (int32_t floor = 0; floor < work.plan.floors; floor++) {
            const yard_change changes[] = {
                {{.rect = work.plan.bounds}, floor < 2, .floor = floor},
                {{YARD_SHAPE_CELLS, .points = black, .point_count = COUNT_OF(black)},
                 1,
                 .floor = floor}};
            edit_world(&work.world, changes, 1 + (size_t)is_deep);
        }
        place_chessboard(&work.world, (yard_rect){40, 10, 1, 1});
        rig_show(&work.engine, work.world);
        assert_int_equal(yard_hierarchy_has_tables(work.engine.nav->hierarchy), !is_deep);
        const yard_path_query query = {
            {0, 10, 0}, {.to = {90, 10, 1}}, .output = YARD_OUTPUT_CELLS};
        const yard_path path = rig_path(&work.engine, query);
        assert_true(fabs(storeys_walk(work.engine.nav->grid, &path) - 90) < 1e-6);
    }
    rig_destroy(&work.engine);
    yard_snapshot_release(work.world);
}

static void trips_over_stairs_keep_to_the_bounds_on_excess(NO_STATE)
{
    const land lands[] = {LAND_OPEN, LAND_ROOMS, LAND_ROADS, LAND_RANDOM_COSTS};
    excess *found = must_allocate(ANSWER_KINDS, sizeof *found);
    for (size_t i = 0; i < COUNT_OF(lands); i++) {
        rng random = {i};
        const storey_plan plan = {lands[i], {0, 0, 200, 100}, .floors = 3, .stairs = 24};
        yard_snapshot *world = storeys_create(plan, &random);
        rig engine = rig_create(roomy);
        rig_show(&engine, world);
        storeys_measure(&engine, 60, &random, found);
        rig_destroy(&engine);
        yard_snapshot_release(world);
    }
    assert_true(found[ANSWER_PATH].count > 150);
    assert_true(excess_p99(&found[ANSWER_PATH]) <= 0.03 && found[ANSWER_PATH].worst <= 0.1);
    free(found);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_agree_with_dijkstra_and_with_a_rebuild),
        cmocka_unit_test(ramps_too_dense_for_tables_are_searched),
        cmocka_unit_test(a_world_too_deep_for_tables_is_searched),
        cmocka_unit_test(trips_over_stairs_keep_to_the_bounds_on_excess),
    };
    narrow_for_thread_sanitizer();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
