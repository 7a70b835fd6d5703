/* `fast` answers on simulated worlds whose costs differ greatly. */
#include <math.h>
#include <stdlib.h>

#include "maps/base/heap.h"
#include "maps/cache/view_internal.h"
#include "maps/hierarchy/borders.h"
#include "maps/search/matrix.h"
#include "tests/support/contrast.h"
#include "tests/support/excess.h"
#include "tests/support/must.h"
#include "tests/support/simulated.h"
#include "tests/support/unit.h"

static const int32_t ratios[] = {2, 20, 1000, 5, 100, 10000, 3, 5000, 10};

/* Consecutive seeds go through every kind, set of rules and ratio. */
static yard_snapshot *world_for(uint64_t seed, int32_t side, rng *random)
{
    return contrast_world((contrast){seed % CONTRAST_KINDS, seed % RULES_COUNT,
                                     ratios[seed % COUNT_OF(ratios)], side},
                          random);
}

static rig rig_showing(yard_snapshot *world)
{
    rig engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
    rig_show(&engine, world);
    return engine;
}

/* Plain Dijkstra inside one tile, with steps rounded as the tables round them. */
static void walk_from(const yard_ground *ground, int source, double costs[YARD_SPOTS])
{
    for (int spot = 0; spot < YARD_SPOTS; spot++)
        costs[spot] = spot == source ? 0 : INFINITY;
    yard_heap queue = {0};
    assert_true(yard_heap_push(&queue, (yard_heap_item){0, (uint64_t)source}));
    while (queue.count > 0) {
        int spot = (int)yard_heap_pop(&queue).tie;
        for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
            if (!yard_ground_allows(ground, spot, direction))
                continue;
            int next = spot + yard_spot_offset(direction);
            double cost = costs[spot] + yard_step_units(yard_table_units(ground->is_hex), direction,
                                                        ground->cost[spot] + ground->cost[next]);
            if (cost >= costs[next])
                continue;
            costs[next] = cost;
            assert_true(yard_heap_push(&queue, (yard_heap_item){(uint64_t)cost, (uint64_t)next}));
        }
    }
    free(queue.items);
}

/* What YARD_TILE steps cost at a block's lowest going rate. */
static double least_crossing(const yard_view *view, yard_block block)
{
    block = yard_rect_overlap(block, view->world);
    double least = INFINITY;
    for (yard_cell at = {0, block.y}; at.y < block.y + block.height; at.y++)
        for (at.x = block.x; at.x < block.x + block.width; at.x++)
            least = fmin(least, yard_view_ground(view, at)->going_rate);
    return least * YARD_TILE * YARD_STRAIGHT_UNITS;
}

/* On random costs it is far above the cheapest cell's, yet no way across a tile is cheaper. */
static void the_going_rate_is_a_close_floor_on_noise(NO_STATE)
{
    rng random = {1};
    yard_snapshot *world = simulated_world(LAND_RANDOM_COSTS, (yard_rect){0, 0, 128, 64}, &random);
    rig engine = rig_showing(world);
    for (yard_cell tile = {0, 0}; tile.x < 3; tile.x++) {
        const yard_ground *ground = yard_view_ground(engine.view, tile);
        assert_true(ground->going_rate > 4 * ground->cheapest);
        double costs[YARD_SPOTS];
        for (int start = 0; start < YARD_SPAN; start++) {
            walk_from(ground, yard_side_spot(YARD_LEFT, start), costs);
            for (int end = 0; end < YARD_SPAN; end++)
                assert_true(costs[yard_side_spot(YARD_RIGHT, end)] >=
                            ground->going_rate * YARD_TILE * YARD_STRAIGHT_UNITS);
        }
    }
    rig_destroy(&engine);
    yard_snapshot_release(world);
}

typedef struct {
    const yard_leaf *leaves[2];
    yard_side sides[2];
    double walks[2][YARD_SPAN][YARD_SPOTS];
    int share;
    double first,
        rest; /* the least that a long trip's first YARD_TILE steps cost, and the others */
} border;

static void check_crossing(const border *line, int bank, int position, int end)
{
    const double *before = line->walks[!bank][position];
    double best = INFINITY;
    for (int other = 0; other < YARD_SPAN; other++)
        if (end == yard_side_spot(line->sides[bank], other))
            best = before[yard_side_spot(line->sides[!bank], other)];
    const yard_leaf *leaf = line->leaves[bank];
    const uint32_t *start = &leaf->cluster.outline.start[line->sides[bank]];
    for (int portal = 0; portal < YARD_SPAN; portal++)
        for (uint32_t i = start[0]; i < start[1]; i++)
            if (leaf->portal_spots[i] == yard_side_spot(line->sides[bank], portal))
                best = fmin(best, before[yard_side_spot(line->sides[!bank], portal)] +
                                      line->walks[bank][portal][end]);
    double direct = line->walks[bank][position][end];
    assert_true(best <= direct + (fmax(direct, line->first) + line->rest) / line->share);
}

/* Returns whether the invariant applies to the border after the tile. */
static bool check_border(const yard_view *view, yard_cell tile, yard_side side, border *line)
{
    yard_block touching = side == YARD_RIGHT ? (yard_block){tile.x, tile.y - 1, 2, 3}
                                             : (yard_block){tile.x - 1, tile.y, 3, 2};
    line->first = least_crossing(view, touching);
    line->rest = 0;
    line->share = yard_has_four_moves(view) ? YARD_FOUR_MOVE_SHARE : YARD_DETOUR_SHARE;
    for (int ring = 1; ring < YARD_NEAR_TILES; ring++)
        line->rest += least_crossing(view, yard_rect_grown(touching, ring));
    int32_t dearest = 0;
    for (int bank = 0; bank < 2; bank++) {
        yard_cell own = yard_cell_moved(tile, side == YARD_RIGHT ? YARD_EAST : YARD_SOUTH, bank);
        line->leaves[bank] = view->leaves[yard_view_tile_number(view, own)];
        line->sides[bank] = (side + 2 * bank) % YARD_SIDES;
        dearest = yard_max(dearest, line->leaves[bank]->ground->dearest);
        for (int position = 0; position < YARD_SPAN; position++)
            walk_from(line->leaves[bank]->ground, yard_side_spot(line->sides[bank], position),
                      line->walks[bank][position]);
    }
    if (line->first + line->rest >= YARD_NEAR_TILES * YARD_TILE * YARD_STRAIGHT_UNITS * dearest)
        return false;
    for (int bank = 0; bank < 2; bank++)
        for (int position = 0; position < YARD_SPAN; position++)
            for (int i = 0; i < YARD_SIDES * YARD_SPAN; i++)
                if (line->leaves[bank]->ground->cost[yard_side_spot(line->sides[bank], position)])
                    check_crossing(line, bank, position,
                                   yard_side_spot(i / YARD_SPAN, i % YARD_SPAN));
    return true;
}

static void portals_bound_every_detour(NO_STATE)
{
    border *line = must_allocate(1, sizeof *line);
    int checked = 0;
    for (uint64_t seed = 0; seed < 20; seed++) {
        rng random = {seed};
        yard_snapshot *world = world_for(seed, 128, &random);
        rig engine = rig_showing(world);
        for (yard_side side = YARD_RIGHT; side <= YARD_BOTTOM; side++)
            checked +=
                check_border(engine.view, rng_cell(&random, (yard_rect){0, 0, 3, 3}), side, line);
        rig_destroy(&engine);
        yard_snapshot_release(world);
    }
    assert_true(checked >= 25);
    free(line);
}

/* Two roads cross a border a few cells apart, and the trip's ends are on one of them. */
static void a_short_trip_keeps_to_the_road(NO_STATE)
{
    static const yard_cell roads[][3] = {{{56, 13}, {69, 64}, {109, 44}},
                                         {{92, 40}, {95, 89}, {30, 38}},
                                         {{44, 0}, {70, 53}, {37, 14}}};
    yard_snapshot *world;
    MUST(yard_snapshot_create((yard_rect){0, 0, 128, 96}, YARD_GRID_SQUARE, NULL, 100, &world));
    for (size_t i = 0; i < COUNT_OF(roads); i++)
        edit_world(
            &world,
            &(yard_change){{YARD_SHAPE_LINE, .points = roads[i], .point_count = 3}, .terrain = 1},
            1);
    rig engine = rig_showing(world);
    yard_path path = rig_path(&engine, (yard_path_query){.from = {69, 64}, .to = {70, 53}});
    assert_true(fabs(path.cost - 19.89949) < 1e-5);
    rig_destroy(&engine);
    yard_snapshot_release(world);
}

static void answers_are_near_the_shortest(NO_STATE)
{
    enum { SIDE = 320 }; /* a smaller world's fields are all exact */
    excess *found = must_allocate(ANSWER_KINDS, sizeof *found);
    for (uint64_t seed = 0; seed < RULES_COUNT; seed++) {
        rng random = {seed};
        yard_snapshot *world = world_for(seed, SIDE, &random);
        rig engine = rig_showing(world);
        excess_measure(&engine, 1, 45, &random, found);
        excess_measure(&engine, 3, 15, &random, found);
        rig_destroy(&engine);
        yard_snapshot_release(world);
    }
    for (answer_kind kind = 0; kind < ANSWER_KINDS; kind++)
        if (found[kind].count < 400 || excess_p99(&found[kind]) > 0.03 || found[kind].worst > 0.1)
            fail_msg("%s: p99 %f and worst %f of %d", answer_name(kind), excess_p99(&found[kind]),
                     found[kind].worst, (int)found[kind].count);
    free(found);
}

static void a_matrix_has_the_single_costs_and_they_bound_the_paths(NO_STATE)
{
    enum { CELLS = 10 };
    for (uint64_t seed = 0; seed < 14; seed++) {
        rng random = {seed};
        yard_snapshot *world = world_for(seed, 200, &random);
        rig engine = rig_showing(world);
        yard_cell cells[CELLS];
        for (int i = 0; i < CELLS; i++)
            cells[i] = rng_cell(&random, engine.view->bounds);
        yard_targets *targets;
        MUST(yard_targets_create(engine.view, engine.searcher, YARD_MODE_FAST, false, cells, CELLS,
                                 &targets));
        for (int from = 0; from < 3; from++) {
            double costs[CELLS];
            MUST(yard_targets_measure(targets, engine.searcher, cells[from], costs));
            for (int to = 0; to < CELLS; to++) {
                yard_path_query query = {cells[from], cells[to], .output = YARD_OUTPUT_COST};
                assert_true(isinf(costs[to]) ==
                            (yard_view_reach(engine.view, query.from, query.to) != YARD_OK));
                if (isinf(costs[to]))
                    continue;
                assert_true(rig_path(&engine, query).cost == costs[to]);
                query.output = YARD_OUTPUT_WAYPOINTS;
                assert_true(rig_path(&engine, query).cost <= costs[to] + 1e-6);
            }
        }
        yard_targets_destroy(targets);
        rig_destroy(&engine);
        yard_snapshot_release(world);
    }
}

/* Each target's search goes on from the last one's, until there have been too many. */
static void a_matrix_of_near_cells_has_the_single_costs(NO_STATE)
{
    enum { CELLS = 60 };
    for (uint64_t seed = 0; seed < 6; seed++) {
        rng random = {seed};
        yard_snapshot *world = world_for(seed, 160, &random);
        rig engine = rig_showing(world);
        yard_cell cells[CELLS];
        for (int i = 0; i < CELLS; i++)
            cells[i] = rng_cell(&random, (yard_rect){20, 20, 110, 110});
        yard_targets *targets;
        MUST(yard_targets_create(engine.view, engine.searcher, YARD_MODE_FAST, false, cells, CELLS,
                                 &targets));
        double costs[CELLS];
        MUST(yard_targets_measure(targets, engine.searcher, cells[0], costs));
        for (int to = 0; to < CELLS; to++) {
            yard_path_query query = {cells[0], cells[to], .output = YARD_OUTPUT_COST};
            assert_true(isinf(costs[to]) || rig_path(&engine, query).cost == costs[to]);
        }
        yard_targets_destroy(targets);
        rig_destroy(&engine);
        yard_snapshot_release(world);
    }
}

static void even_hex_paths_are_near_the_shortest(NO_STATE)
{
    rng random = {1};
    yard_snapshot *world =
        contrast_world((contrast){CONTRAST_CLUTTER, RULES_HEXES, 1, 128}, &random);
    rig engine = rig_showing(world);
    for (int trip = 0; trip < 2000; trip++) {
        yard_path_query query = {.from = rng_cell(&random, engine.view->bounds),
                                 .to = rng_cell(&random, engine.view->bounds)};
        if (yard_view_reach(engine.view, query.from, query.to) != YARD_OK)
            continue;
        double cost = rig_path(&engine, query).cost;
        query.mode = YARD_MODE_EXACT;
        assert_true(cost <= 1.1 * rig_path(&engine, query).cost);
    }
    rig_destroy(&engine);
    yard_snapshot_release(world);
}

static void check_update(rig *kept, yard_snapshot **world, yard_change change)
{
    edit_world(world, &change, 1);
    rig_show(kept, *world);
    rig fresh = rig_showing(*world);
    assert_true(yard_hash_equal(yard_part_name(kept->view->clusters),
                                yard_part_name(fresh.view->clusters)));
    rig_destroy(&fresh);
}

static void hexes_that_turn_uneven_and_back_equal_fresh_ones(NO_STATE)
{
    rng random = {1};
    grid map = simulated_map(LAND_SCATTERED_25, (yard_rect){0, 0, 256, 64}, &random);
    yard_snapshot *world;
    MUST(yard_snapshot_create(map.bounds, YARD_GRID_ODD_R, map.terrain, 0, &world));
    rig kept = rig_showing(world);
    for (uint8_t terrain = 2; terrain > 0; terrain--)
        check_update(&kept, &world, (yard_change){.shape.rect = {3, 3, 2, 2}, .terrain = terrain});
    rig_destroy(&kept);
    yard_snapshot_release(world);
    grid_destroy(&map);
}

/* A cheap cell changes portals several tiles away, and so does taking it away again. */
static void an_updated_view_equals_a_fresh_one(NO_STATE)
{
    enum { SWAMP = 200 };
    rng random = {1};
    yard_rect bounds = {0, 0, 352, 288};
    yard_snapshot *world;
    MUST(yard_snapshot_create(bounds, YARD_GRID_SQUARE, NULL, SWAMP, &world));
    rig kept = rig_showing(world);
    yard_change change = {0};
    for (int round = 0; round < 12; round++) {
        bool undoes = round % 3 == 1;
        if (!undoes) {
            yard_cell at = rng_cell(&random, bounds);
            change.shape.rect = (yard_rect){at.x, at.y, 2, 2};
        }
        change.terrain = undoes ? SWAMP : (uint8_t)rng_between(&random, 1, 40);
        check_update(&kept, &world, change);
    }
    rig_destroy(&kept);
    yard_snapshot_release(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(portals_bound_every_detour),
        cmocka_unit_test(the_going_rate_is_a_close_floor_on_noise),
        cmocka_unit_test(a_matrix_of_near_cells_has_the_single_costs),
        cmocka_unit_test(even_hex_paths_are_near_the_shortest),
        cmocka_unit_test(a_short_trip_keeps_to_the_road),
        cmocka_unit_test(answers_are_near_the_shortest),
        cmocka_unit_test(a_matrix_has_the_single_costs_and_they_bound_the_paths),
        cmocka_unit_test(hexes_that_turn_uneven_and_back_equal_fresh_ones),
        cmocka_unit_test(an_updated_view_equals_a_fresh_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
