/* Formations on simulated roads and lakes of lava, checked against textbook Dijkstra.
 * PATHYARD_SEEDS sets the number of worlds. */
#include <stdlib.h>

#include "maps/crowd/formation/formation.h"
#include "tests/support/must.h"
#include "tests/support/reference.h"
#include "tests/support/rig.h"
#include "tests/support/unit.h"

enum { MAX_UNITS = 24, LARGEST = 3, WIDTH = 96, HEIGHT = 56, LAVA = 250 };

typedef struct {
    grid map;
    yard_formation_unit units[MAX_UNITS];
    yard_formation_request request;
    yard_formation formation;
} march;

static void plan(march *made)
{
    rig engine = rig_create((yard_cache_options){0});
    yard_snapshot *world = grid_to_snapshot(&made->map);
    made->request.units = made->units;
    made->request.profile = yard_snapshot_profile(world, "default");
    yard_formation planned = {0};
    MUST(yard_formation_plan(engine.cache, world, engine.searcher, &made->request, &planned));
    yard_formation_clear(&made->formation);
    made->formation = planned;
    yard_snapshot_release(world);
    rig_destroy(&engine);
}

static void destroy(march *made)
{
    yard_formation_clear(&made->formation);
    grid_destroy(&made->map);
}

/* The highest that it covers, or 0 if it covers a wall. */
static uint8_t cost_for(const grid *map, yard_absolute_cell at, int32_t size)
{
    uint8_t max = 0;
    for (int32_t i = 0; i < size * size; i++) {
        const uint8_t cost = grid_at(map, (yard_absolute_cell){at.x + i % size, at.y + i / size});
        if (!cost)
            return 0;
        max = cost > max ? cost : max;
    }
    return max;
}

/* A point on the border of two places is on the cheaper. */
static uint8_t highest_cost_on_track(const march *made, size_t unit)
{
    const yard_formation *formation = &made->formation;
    const int32_t size = made->units[unit].size;
    const double end = formation->timetable[formation->time_count - 1].seconds;
    const double tick = 0.25 / made->units[unit].speed;
    uint8_t max = 0;
    for (int step = 0; step * tick < end + tick; step++) {
        const yard_point centre = yard_formation_position(
            formation, unit, yard_formation_distance(formation, step * tick));
        uint8_t min = UINT8_MAX;
        for (int corner = 0; corner < 4; corner++) {
            const yard_point anchor = {centre.x - (size - 1) / 2.0 + (corner % 2 - 0.5) * 1e-4,
                                       centre.y - (size - 1) / 2.0 + ((corner > 1) - 0.5) * 1e-4};
            const uint8_t cost = cost_for(&made->map, yard_absolute_cell_under(anchor), size);
            min = cost && cost < min ? cost : min;
        }
        max = min > max ? min : max;
    }
    return max;
}

/* From a unit's start, with lava at this cost, which may be 0 for a wall. */
static double least_cost(const march *made, size_t unit, yard_absolute_cell to, uint8_t lava)
{
    grid costs = grid_create(made->map.bounds, 0);
    for (size_t i = 0; i < grid_area(&costs); i++) {
        const uint8_t cost = cost_for(&made->map, grid_cell(&costs, i), made->units[unit].size);
        costs.terrain[i] = cost == LAVA ? lava : cost;
    }
    reference *search = reference_create(&costs);
    const yard_absolute_cell from = made->units[unit].at;
    const double cost = grid_at(&costs, from) && grid_at(&costs, to)
                            ? reference_astar(search, from, to).cost
                            : INFINITY;
    reference_destroy(search);
    grid_destroy(&costs);
    return cost;
}

/* A winding road over lava, or else lakes of it. There are rocks in either. */
static grid simulated_ground(rng *random)
{
    const bool is_road = rng_percent(random, 60);
    grid map = grid_create((yard_rect){0, 0, WIDTH, HEIGHT}, is_road ? LAVA : 1);
    const int32_t side = rng_between(random, 2, 9);
    yard_cell at = {2, rng_between(random, 0, HEIGHT - side)};
    while (is_road && at.x < WIDTH) {
        const yard_cell way = {rng_percent(random, 80), rng_between(random, -1, 1)};
        for (int32_t left = rng_between(random, 3, 16); left > 0; left--) {
            grid_fill(&map, (yard_rect){at.x, at.y, side, side}, 1);
            at = (yard_cell){at.x + way.x, yard_min(yard_max(at.y + way.y, 0), HEIGHT - side)};
        }
    }
    for (int patch = 0; patch < (is_road ? 4 : 24); patch++) {
        const yard_absolute_cell corner = rng_cell(random, map.bounds);
        const int32_t width = rng_between(random, 1, is_road ? 2 : 14);
        const int32_t height = rng_between(random, 1, is_road ? 2 : 14);
        grid_fill(&map, (yard_rect){corner.x, corner.y, width, height}, patch < 4 ? 0 : LAVA);
    }
    return map;
}

static yard_absolute_cell cheap_cell(const grid *map, int32_t left, int32_t width, rng *random)
{
    yard_absolute_cell cell;
    do
        cell = rng_cell(random, (yard_rect){left, 0, width, HEIGHT});
    while (grid_at(map, cell) != 1);
    return cell;
}

static march simulated_march(rng *random)
{
    march made = {.map = simulated_ground(random)};
    made.request.to = cheap_cell(&made.map, rng_percent(random, 85) ? 70 : 10, 20, random);
    made.request.unit_count = (size_t)rng_between(random, 2, MAX_UNITS);
    made.request.shape = (yard_formation_shape)rng_between(random, 0, YARD_FORM_WEDGE);
    made.request.gap = rng_between(random, 0, 2);
    const int32_t camp = rng_percent(random, 80) ? 20 : WIDTH;
    const int32_t largest = rng_between(random, 1, LARGEST);
    for (yard_formation_unit *unit = made.units; unit < made.units + MAX_UNITS; unit++) {
        unit->at = cheap_cell(&made.map, 0, camp, random);
        unit->size = rng_percent(random, 75) ? 1 : largest;
        unit->role = rng_between(random, 0, 2);
        unit->speed = rng_between(random, 2, 4);
    }
    return made;
}

static void no_unit_crosses_lava_that_its_own_path_avoids(NO_STATE)
{
    const char *seeds = getenv("PATHYARD_SEEDS");
    size_t checked = 0;
    size_t in_lanes = 0;
    for (uint64_t seed = 0; seed < (seeds ? strtoull(seeds, NULL, 10) : 60); seed++) {
        march made = simulated_march(&(rng){seed});
        plan(&made);
        for (size_t i = 0; i < made.request.unit_count; i++) {
            const yard_formation_orders *orders = &made.formation.orders[i];
            if (orders->status != YARD_ANSWER_OK)
                continue;
            if (highest_cost_on_track(&made, i) < LAVA) {
                checked++;
                in_lanes += orders->stage_count > 0;
                continue;
            }
            /* A way that touches lava costs at least this, and a `fast` path has some slack. */
            const double plainly_better = 0.9 * LAVA;
            const bool is_on_lava = cost_for(&made.map, orders->slot, made.units[i].size) == LAVA;
            if (least_cost(&made, i, orders->slot, 0) < plainly_better)
                fail_msg("seed %d: unit %zu crosses lava", (int)seed, i);
            if (is_on_lava && made.units[i].size == 1 &&
                isfinite(least_cost(&made, i, made.request.to, 0)))
                fail_msg("seed %d: unit %zu has its slot on lava", (int)seed, i);
        }
        destroy(&made);
    }
    print_message("%zu units kept off lava, %zu of them in lanes\n", checked, in_lanes);
    assert_true(checked > 300 && in_lanes > checked * 2 / 3);
}

/* Nine units on a road along rows 20 to 22, which goes from one side of the map to the other. */
static march on_a_road(uint8_t road, uint8_t beside)
{
    march made = {.map = grid_create((yard_rect){0, 0, WIDTH, HEIGHT}, beside),
                  .request = {.unit_count = 9, .to = {80, 21}, .gap = 1}};
    grid_fill(&made.map, (yard_rect){0, 20, WIDTH, 3}, road);
    for (int32_t i = 0; i < 9; i++)
        made.units[i] = (yard_formation_unit){{4 + i / 3, 20 + i % 3}, 1, 0, 2};
    return made;
}

static void all_keep_to_a_road_even_along_a_wall(NO_STATE)
{
    static const uint8_t costs[] = {2, 3, 10, LAVA};
    for (size_t i = 0; i < 2 * COUNT_OF(costs); i++) {
        march made = on_a_road(1, costs[i / 2]);
        if (i % 2)
            grid_fill(&made.map, (yard_rect){0, 0, WIDTH, 20}, 0);
        made.request.shape = i % 2 ? YARD_FORM_LINE : YARD_FORM_BOX;
        plan(&made);
        for (size_t unit = 0; unit < 9; unit++) {
            assert_int_equal(highest_cost_on_track(&made, unit), 1);
            assert_true(made.formation.orders[unit].stage_count > 0);
        }
        destroy(&made);
    }
}

static void slightly_more_expensive_ground_does_not_narrow_the_ranks(NO_STATE)
{
    march made = on_a_road(10, 12);
    plan(&made);
    for (size_t i = 0; i < made.formation.stage_count; i++)
        assert_true(yard_distance(made.formation.stages[i].left.point,
                                  made.formation.stages[i].right.point) > 3.99);
    destroy(&made);
}

static void small_units_keep_to_a_road_that_a_large_one_overhangs(NO_STATE)
{
    march made = on_a_road(1, LAVA);
    grid_fill(&made.map, (yard_rect){20, 20, 40, 3}, LAVA);
    grid_fill(&made.map, (yard_rect){18, 20, 2, 20}, 1);
    grid_fill(&made.map, (yard_rect){18, 40, 44, 2}, 1);
    grid_fill(&made.map, (yard_rect){60, 20, 2, 20}, 1);
    made.units[0] = (yard_formation_unit){{0, 20}, 3, 0, 2};
    plan(&made);
    assert_int_equal(highest_cost_on_track(&made, 0), LAVA);
    for (size_t unit = 1; unit < 9; unit++)
        assert_int_equal(highest_cost_on_track(&made, unit), 1);
    destroy(&made);
}

static void slots_are_on_lava_only_when_an_island_is_full(NO_STATE)
{
    march made = on_a_road(LAVA, LAVA);
    grid_fill(&made.map, (yard_rect){79, 21, 3, 2}, 1);
    plan(&made);
    size_t on_island = 0;
    for (size_t unit = 0; unit < 9; unit++) {
        assert_int_equal(made.formation.orders[unit].status, YARD_ANSWER_OK);
        on_island += grid_at(&made.map, made.formation.orders[unit].slot) == 1;
    }
    assert_int_equal(on_island, 6);
    destroy(&made);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_unit_crosses_lava_that_its_own_path_avoids),
        cmocka_unit_test(all_keep_to_a_road_even_along_a_wall),
        cmocka_unit_test(slightly_more_expensive_ground_does_not_narrow_the_ranks),
        cmocka_unit_test(small_units_keep_to_a_road_that_a_large_one_overhangs),
        cmocka_unit_test(slots_are_on_lava_only_when_an_island_is_full),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
