/* `fast` answers on simulated worlds whose costs differ greatly. */
#include <math.h>
#include <stdlib.h>

#include "maps/base/heap.h"
#include "maps/cache/nav_data_internal.h"
#include "maps/hierarchy/borders.h"
#include "maps/query/path/matrix.h"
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
static void walk_from(const yard_nav_tile *nav_tile, int source, double costs[YARD_NAV_TILE_CELLS])
{
    for (int cell_index = 0; cell_index < YARD_NAV_TILE_CELLS; cell_index++)
        costs[cell_index] = cell_index == source ? 0 : INFINITY;
    yard_heap queue = {0};
    assert_true(yard_heap_push(&queue, (yard_heap_item){0, (uint64_t)source}));
    while (queue.count > 0) {
        int cell_index = (int)yard_heap_pop(&queue).tie;
        for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
            if (!yard_nav_tile_allows(nav_tile, cell_index, direction))
                continue;
            int next = cell_index + yard_cell_index_offset(direction);
            double cost = costs[cell_index] +
                          yard_step_units(yard_table_units(nav_tile->is_hex), direction,
                                          nav_tile->cost[cell_index] + nav_tile->cost[next]);
            if (cost >= costs[next])
                continue;
            costs[next] = cost;
            assert_true(yard_heap_push(&queue, (yard_heap_item){(uint64_t)cost, (uint64_t)next}));
        }
    }
    free(queue.items);
}

/* What YARD_TILE steps cost at a block's lowest going rate. */
static double min_crossing(const yard_nav_data *nav, yard_block block)
{
    block = yard_rect_overlap(block, nav->grid->world);
    double min = INFINITY;
    for (yard_cell at = {0, block.y}; at.y < block.y + block.height; at.y++)
        for (at.x = block.x; at.x < block.x + block.width; at.x++)
            min = fmin(min, yard_nav_tile_at(nav->grid, at)->crossing_cost);
    return min * YARD_TILE * YARD_STRAIGHT_UNITS;
}

/* On random costs it is far above the cheapest cell's, yet no way across a tile is cheaper. */
static void the_crossing_cost_is_a_close_floor_on_noise(NO_STATE)
{
    rng random = {1};
    yard_snapshot *world = simulated_world(LAND_RANDOM_COSTS, (yard_rect){0, 0, 128, 64}, &random);
    rig engine = rig_showing(world);
    for (yard_cell tile = {0, 0}; tile.x < 3; tile.x++) {
        const yard_nav_tile *nav_tile = yard_nav_tile_at(engine.nav->grid, tile);
        assert_true(nav_tile->crossing_cost > 4 * nav_tile->cheapest);
        double costs[YARD_NAV_TILE_CELLS];
        for (int start = 0; start < YARD_SPAN; start++) {
            walk_from(nav_tile, yard_side_cell_index(YARD_LEFT, start), costs);
            for (int end = 0; end < YARD_SPAN; end++)
                assert_true(costs[yard_side_cell_index(YARD_RIGHT, end)] >=
                            nav_tile->crossing_cost * YARD_TILE * YARD_STRAIGHT_UNITS);
        }
    }
    rig_destroy(&engine);
    yard_snapshot_release(world);
}

typedef struct {
    const yard_leaf *leaves[2];
    yard_side sides[2];
    double walks[2][YARD_SPAN][YARD_NAV_TILE_CELLS];
    int share;
    double first,
        rest; /* the least that a long trip's first YARD_TILE steps cost, and the others */
} border;

static void check_crossing(const border *line, int strip, int position, int end)
{
    const double *before = line->walks[!strip][position];
    double best = INFINITY;
    for (int other = 0; other < YARD_SPAN; other++)
        if (end == yard_side_cell_index(line->sides[strip], other))
            best = before[yard_side_cell_index(line->sides[!strip], other)];
    const yard_leaf *leaf = line->leaves[strip];
    const uint32_t *start = &leaf->cluster.boundary.start[line->sides[strip]];
    for (int portal = 0; portal < YARD_SPAN; portal++)
        for (uint32_t i = start[0]; i < start[1]; i++)
            if (leaf->portals[i] == yard_side_cell_index(line->sides[strip], portal))
                best = fmin(best, before[yard_side_cell_index(line->sides[!strip], portal)] +
                                      line->walks[strip][portal][end]);
    double direct = line->walks[strip][position][end];
    assert_true(best <= direct + (fmax(direct, line->first) + line->rest) / line->share);
}

/* Returns whether the invariant applies to the border after the tile. */
static bool check_border(const yard_nav_data *nav, yard_cell tile, yard_side side, border *line)
{
    yard_block touching = side == YARD_RIGHT ? (yard_block){tile.x, tile.y - 1, 2, 3}
                                             : (yard_block){tile.x - 1, tile.y, 3, 2};
    line->first = min_crossing(nav, touching);
    line->rest = 0;
    line->share = yard_has_four_moves(nav->grid) ? YARD_FOUR_MOVE_SHARE : YARD_DETOUR_SHARE;
    for (int ring = 1; ring < YARD_NEAR_TILES; ring++)
        line->rest += min_crossing(nav, yard_rect_grown(touching, ring));
    int32_t highest_cost = 0;
    for (int strip = 0; strip < 2; strip++) {
        yard_cell own = yard_cell_moved(tile, side == YARD_RIGHT ? YARD_EAST : YARD_SOUTH, strip);
        line->leaves[strip] = nav->hierarchy->leaves[yard_nav_tile_number(nav->grid, own)];
        line->sides[strip] = (side + 2 * strip) % YARD_SIDES;
        highest_cost = yard_max(highest_cost, line->leaves[strip]->nav_tile->highest_cost);
        for (int position = 0; position < YARD_SPAN; position++)
            walk_from(line->leaves[strip]->nav_tile,
                      yard_side_cell_index(line->sides[strip], position),
                      line->walks[strip][position]);
    }
    if (line->first + line->rest >=
        YARD_NEAR_TILES * YARD_TILE * YARD_STRAIGHT_UNITS * highest_cost)
        return false;
    for (int strip = 0; strip < 2; strip++)
        for (int position = 0; position < YARD_SPAN; position++)
            for (int i = 0; i < YARD_SIDES * YARD_SPAN; i++)
                if (line->leaves[strip]
                        ->nav_tile->cost[yard_side_cell_index(line->sides[strip], position)])
                    check_crossing(line, strip, position,
                                   yard_side_cell_index(i / YARD_SPAN, i % YARD_SPAN));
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
            checked += check_border(engine.nav,
                                    yard_coordinates(rng_cell(&random, (yard_rect){0, 0, 3, 3})),
                                    side, line);
        rig_destroy(&engine);
        yard_snapshot_release(world);
    }
    assert_true(checked >= 25);
    free(line);
}

/* Two roads cross a border a few cells apart, and the trip's ends are on one of them. */
static void a_short_trip_keeps_to_the_road(NO_STATE)
{
    static const yard_absolute_cell roads[][3] = {{{56, 13}, {69, 64}, {109, 44}},
                                                  {{92, 40}, {95, 89}, {30, 38}},
                                                  {{44, 0}, {70, 53}, {37, 14}}};
    yard_snapshot *world;
    MUST(yard_snapshot_create(
        (yard_world_spec){(yard_rect){0, 0, 128, 96}, YARD_GRID_SQUARE, .fill = 100}, &world));
    for (size_t i = 0; i < COUNT_OF(roads); i++)
        edit_world(
            &world,
            &(yard_change){{YARD_SHAPE_LINE, .points = roads[i], .point_count = 3}, .terrain = 1},
            1);
    rig engine = rig_showing(world);
    yard_path path = rig_path(&engine, (yard_path_query){.from = {69, 64}, .goal.to = {70, 53}});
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
        yard_absolute_cell cells[CELLS];
        for (int i = 0; i < CELLS; i++)
            cells[i] = rng_cell(&random, engine.nav->grid->bounds);
        yard_targets *targets;
        MUST(yard_targets_create(engine.nav, engine.searcher, YARD_MODE_FAST, false, cells, CELLS,
                                 &targets));
        for (int from = 0; from < 3; from++) {
            double costs[CELLS];
            MUST(yard_targets_measure(targets, engine.searcher, cells[from], costs));
            for (int to = 0; to < CELLS; to++) {
                yard_path_query query = {cells[from], .goal.to = cells[to],
                                         .output = YARD_OUTPUT_COST};
                assert_true(isinf(costs[to]) ==
                            (yard_nav_reach(engine.nav, query.from, query.goal.to) != YARD_OK));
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
        yard_absolute_cell cells[CELLS];
        for (int i = 0; i < CELLS; i++)
            cells[i] = rng_cell(&random, (yard_rect){20, 20, 110, 110});
        yard_targets *targets;
        MUST(yard_targets_create(engine.nav, engine.searcher, YARD_MODE_FAST, false, cells, CELLS,
                                 &targets));
        double costs[CELLS];
        MUST(yard_targets_measure(targets, engine.searcher, cells[0], costs));
        for (int to = 0; to < CELLS; to++) {
            yard_path_query query = {cells[0], .goal.to = cells[to], .output = YARD_OUTPUT_COST};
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
        yard_path_query query = {.from = rng_cell(&random, engine.nav->grid->bounds),
                                 .goal.to = rng_cell(&random, engine.nav->grid->bounds)};
        if (yard_nav_reach(engine.nav, query.from, query.goal.to) != YARD_OK)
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
    assert_true(yard_hash_equal(yard_interned_name(kept->nav->hierarchy->root),
                                yard_interned_name(fresh.nav->hierarchy->root)));
    rig_destroy(&fresh);
}

static void hexes_that_turn_uneven_and_back_equal_fresh_ones(NO_STATE)
{
    rng random = {1};
    grid map = simulated_map(LAND_SCATTERED_25, (yard_rect){0, 0, 256, 64}, &random);
    yard_snapshot *world;
    MUST(yard_snapshot_create(
        (yard_world_spec){map.bounds, YARD_GRID_ODD_R, .terrain = map.terrain}, &world));
    rig kept = rig_showing(world);
    for (uint8_t terrain = 2; terrain > 0; terrain--)
        check_update(&kept, &world, (yard_change){.shape.rect = {3, 3, 2, 2}, .terrain = terrain});
    rig_destroy(&kept);
    yard_snapshot_release(world);
    grid_destroy(&map);
}

/* A cheap cell changes portals several tiles away, and so does taking it away again. */
static void an_updated_nav_equals_a_fresh_one(NO_STATE)
{
    enum { SWAMP = 200 };
    rng random = {1};
    yard_rect bounds = {0, 0, 352, 288};
    yard_snapshot *world;
    MUST(yard_snapshot_create((yard_world_spec){bounds, YARD_GRID_SQUARE, .fill = SWAMP}, &world));
    rig kept = rig_showing(world);
    yard_change change = {0};
    for (int round = 0; round < 12; round++) {
        bool undoes = round % 3 == 1;
        if (!undoes) {
            yard_absolute_cell at = rng_cell(&random, bounds);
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
        cmocka_unit_test(the_crossing_cost_is_a_close_floor_on_noise),
        cmocka_unit_test(a_matrix_of_near_cells_has_the_single_costs),
        cmocka_unit_test(even_hex_paths_are_near_the_shortest),
        cmocka_unit_test(a_short_trip_keeps_to_the_road),
        cmocka_unit_test(answers_are_near_the_shortest),
        cmocka_unit_test(a_matrix_has_the_single_costs_and_they_bound_the_paths),
        cmocka_unit_test(hexes_that_turn_uneven_and_back_equal_fresh_ones),
        cmocka_unit_test(an_updated_nav_equals_a_fresh_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
