/* Formations on simulated maps, checked against the plain grid and textbook Dijkstra. */
#include <stdlib.h>

#include "maps/crowd/formation/formation.h"
#include "maps/crowd/formation/formation_internal.h"
#include "tests/support/must.h"
#include "tests/support/reference.h"
#include "tests/support/rig.h"
#include "tests/support/simulated.h"
#include "tests/support/unit.h"

enum { MAX_UNITS = 60, LARGEST = 3 };

typedef struct {
    grid map;
    yard_formation_unit units[MAX_UNITS];
    yard_formation_request request;
    yard_formation formation;
} march;

static yard_status try_plan(march *made, bool (*should_stop)(void *), void *context)
{
    rig engine = rig_create((yard_cache_options){0});
    yard_snapshot *world = grid_to_snapshot(&made->map);
    made->request.units = made->units;
    made->request.profile = yard_snapshot_profile(world, "default");
    yard_searcher_set_stop_check(engine.searcher, should_stop, context);
    yard_formation planned = {0};
    yard_status status =
        yard_formation_plan(engine.cache, world, engine.searcher, &made->request, &planned);
    yard_formation_clear(&made->formation);
    made->formation = planned;
    yard_snapshot_release(world);
    rig_destroy(&engine);
    return status;
}

static void plan(march *made)
{
    assert_int_equal(try_plan(made, NULL, NULL), YARD_OK);
}

static void destroy(march *made)
{
    yard_formation_clear(&made->formation);
    grid_destroy(&made->map);
}

static bool fits(const grid *map, yard_absolute_cell at, int32_t size)
{
    for (int32_t i = 0; i < size * size; i++)
        if (!grid_at(map, (yard_absolute_cell){at.x + i % size, at.y + i / size}))
            return false;
    return true;
}

static reference *walks_from(const grid *map, yard_absolute_cell from, int32_t size)
{
    grid room = grid_create(map->bounds, 0);
    for (size_t i = 0; i < grid_area(map); i++)
        room.terrain[i] = fits(map, grid_cell(map, i), size);
    reference *search = reference_create(&room);
    reference_dijkstra(search, from);
    grid_destroy(&room);
    return search;
}

static yard_rect body_in_slot(const march *made, size_t unit)
{
    yard_absolute_cell slot = made->formation.orders[unit].slot;
    return (yard_rect){slot.x, slot.y, made->units[unit].size, made->units[unit].size};
}

static void check_slot(const march *made, size_t unit)
{
    const yard_formation_orders *orders = made->formation.orders;
    reference *search = walks_from(&made->map, made->units[unit].at, made->units[unit].size);
    assert_true(isfinite(reference_cost_to(search, orders[unit].slot)));
    reference_destroy(search);
    for (size_t other = 0; other < unit; other++)
        assert_true(orders[other].status != YARD_ANSWER_OK ||
                    yard_rect_empty(
                        yard_rect_overlap(body_in_slot(made, unit), body_in_slot(made, other))));
}

/* Whether a disc as wide as the unit overlaps no wall. */
static bool stands_free(const grid *map, yard_point centre, int32_t size)
{
    yard_absolute_cell first =
        yard_absolute_cell_under(yard_point_plus(centre, (yard_point){1, 1}, -size / 2.0));
    for (int32_t y = first.y; y <= first.y + size; y++) {
        for (int32_t x = first.x; x <= first.x + size; x++) {
            yard_point nearest = {fmin(fmax(centre.x, x), x + 1), fmin(fmax(centre.y, y), y + 1)};
            if (!grid_at(map, (yard_absolute_cell){x, y}) &&
                yard_distance(centre, nearest) < size / 2.0 - 1e-4)
                return false;
        }
    }
    return true;
}

static void check_track(const march *made, size_t index)
{
    const yard_formation *formation = &made->formation;
    const yard_formation_unit *unit = &made->units[index];
    double end = formation->timetable[formation->time_count - 1].seconds;
    double tick = 0.25 / unit->speed;
    yard_point at = yard_body_centre(yard_coordinates(unit->at), unit->size);
    for (int i = 0; i * tick < end + tick; i++) {
        yard_point next =
            yard_formation_position(formation, index, yard_formation_distance(formation, i * tick));
        assert_true(yard_distance(at, next) <= (i > 0 ? unit->speed * tick : 0));
        assert_true(stands_free(&made->map, next, unit->size));
        at = next;
    }
    assert_true(yard_distance(at, yard_body_centre(yard_coordinates(formation->orders[index].slot),
                                                   unit->size)) < 1e-6);
}

static void check_refusal(const march *made, size_t index)
{
    const yard_formation_unit *unit = &made->units[index];
    yard_answer status = made->formation.orders[index].status;
    assert_true(isnan(yard_formation_position(&made->formation, index, 0).x));
    assert_int_equal(status == YARD_ANSWER_OUT_OF_BOUNDS,
                     !yard_bounds_hold(made->map.bounds, unit->at));
    if (status == YARD_ANSWER_OUT_OF_BOUNDS)
        return;
    assert_int_equal(status == YARD_ANSWER_START_BLOCKED, !fits(&made->map, unit->at, unit->size));
    if (status == YARD_ANSWER_START_BLOCKED || status == YARD_ANSWER_NO_ROOM)
        return;
    reference *search = walks_from(&made->map, unit->at, unit->size);
    yard_absolute_cell on_goal = {made->request.to.x - (unit->size - 1) / 2,
                                  made->request.to.y - (unit->size - 1) / 2};
    assert_true(!fits(&made->map, on_goal, unit->size) ||
                isinf(reference_cost_to(search, on_goal)));
    reference_destroy(search);
}

/* Returns how many have slots. */
static size_t check_all(const march *made)
{
    size_t given = 0;
    for (size_t i = 0; i < made->request.unit_count; i++) {
        if (made->formation.orders[i].status != YARD_ANSWER_OK) {
            check_refusal(made, i);
            continue;
        }
        check_slot(made, i);
        check_track(made, i);
        given++;
    }
    return given;
}

static march simulated_march(rng *random)
{
    land kind = (land)rng_between(random, 0, LAND_COUNT - 1);
    march made = {.map = simulated_map(kind, simulated_bounds(90, random), random)};
    made.request.to = grid_random_free_cell(&made.map, random);
    made.request.unit_count = (size_t)rng_between(random, 1, 30);
    made.request.shape = (yard_formation_shape)rng_between(random, 0, YARD_FORM_WEDGE);
    made.request.gap = rng_between(random, 0, 2);
    made.request.width = rng_percent(random, 70) ? 0 : rng_between(random, 1, 20);
    yard_absolute_cell facing = rng_cell(random, (yard_rect){-2, -2, 5, 5});
    made.request.facing = (yard_point){facing.x, facing.y};
    yard_rect camp = yard_rect_of(yard_coordinates(grid_random_free_cell(&made.map, random)));
    camp = yard_rect_grown(camp, rng_percent(random, 80) ? 6 : 40);
    for (yard_formation_unit *unit = made.units; unit < made.units + MAX_UNITS; unit++) {
        unit->at = rng_cell(random, camp);
        unit->size = rng_percent(random, 70) ? 1 : rng_between(random, 2, LARGEST);
        unit->role = rng_between(random, 0, 2);
        unit->speed = rng_between(random, 2, 8) / 2.0;
    }
    return made;
}

static void units_march_to_free_slots_within_their_speeds(NO_STATE)
{
    size_t given = 0;
    for (uint64_t seed = 0; seed < 300; seed++) {
        march made = simulated_march(&(rng){seed});
        plan(&made);
        given += check_all(&made);
        destroy(&made);
    }
    assert_true(given > 1000);
}

/* 36 units in a block at the west end of an open field, with their goal at the east end. */
static march company(void)
{
    march made = {.map = grid_create((yard_rect){0, 0, 160, 60}, 1),
                  .request = {.unit_count = 36, .to = {135, 30}, .facing = {1, 0}, .gap = 1}};
    for (int32_t i = 0; i < MAX_UNITS; i++)
        made.units[i] = (yard_formation_unit){{10 + i % 6 * 2, 25 + i / 6 * 2}, 1, 0, 2};
    return made;
}

static yard_rect around_slots(const march *made)
{
    yard_rect box = {0};
    for (size_t i = 0; i < made->request.unit_count; i++)
        box = yard_rect_around(box, body_in_slot(made, i));
    return box;
}

static void shapes_have_their_measures(NO_STATE)
{
    static const yard_rect boxes[] = {[YARD_FORM_BOX] = {132, 27, 7, 7},
                                      [YARD_FORM_LINE] = {135, 15, 1, 31},
                                      [YARD_FORM_WEDGE] = {131, 26, 9, 9}};
    march made = company();
    for (yard_formation_shape shape = YARD_FORM_BOX; shape <= YARD_FORM_WEDGE; shape++) {
        made.request.shape = shape;
        made.request.unit_count = shape == YARD_FORM_WEDGE ? 15 : 16;
        plan(&made);
        yard_rect box = around_slots(&made);
        assert_memory_equal(&box, &boxes[shape], sizeof box);
    }
    destroy(&made);
}

static void higher_roles_stand_behind_at_any_facing(NO_STATE)
{
    march made = company();
    for (int32_t i = 0; i < MAX_UNITS; i++) {
        made.units[i].role = i % 3;
        made.units[i].size = 1 + i % 2;
    }
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
        made.request.facing = (yard_point){yard_step(direction).x, 2 * yard_step(direction).y};
        plan(&made);
        assert_int_equal(check_all(&made), 36);
        for (size_t pair = 0; pair < (size_t)36 * 36; pair++) {
            yard_point lead =
                yard_point_minus(yard_formation_position(&made.formation, pair / 36, INFINITY),
                                 yard_formation_position(&made.formation, pair % 36, INFINITY));
            if (made.units[pair / 36].role < made.units[pair % 36].role)
                assert_true(yard_dot(lead, made.request.facing) > 0);
        }
    }
    destroy(&made);
}

static void slots_keep_to_the_goals_side_of_a_wall(NO_STATE)
{
    march made = company();
    grid_fill(&made.map, (yard_rect){137, 3, 1, 57}, 0);
    plan(&made);
    assert_int_equal(check_all(&made), 36);
    assert_true(around_slots(&made).x + around_slots(&made).width <= 137);
    destroy(&made);
}

static double width_near(const yard_formation *formation, double x)
{
    const yard_formation_stage *stage = formation->stages;
    while (stage->left.point.x < x)
        stage++;
    return yard_distance(stage->left.point, stage->right.point);
}

static void the_group_files_through_a_gate_and_forms_again(NO_STATE)
{
    march made = company();
    grid_fill(&made.map, (yard_rect){70, 0, 6, 29}, 0);
    grid_fill(&made.map, (yard_rect){70, 32, 6, 28}, 0);
    plan(&made);
    assert_int_equal(check_all(&made), 36);
    assert_true(fabs(width_near(&made.formation, 40) - 10) < 0.01);
    assert_true(width_near(&made.formation, 71) <= 3);
    assert_true(fabs(width_near(&made.formation, 105) - 10) < 0.01);
    for (int step = 0; step < 1500; step++) {
        for (size_t i = 0; i < 36; i++) {
            yard_point at = yard_formation_position(&made.formation, i, step * 0.1);
            for (size_t j = 0; j < i && at.x > 70 && at.x < 76; j++)
                assert_true(
                    yard_distance(at, yard_formation_position(&made.formation, j, step * 0.1)) > 1);
        }
    }
    destroy(&made);
}

static void a_full_room_turns_the_rest_away(NO_STATE)
{
    march made = company();
    grid_fill(&made.map, made.map.bounds, 0);
    grid_fill(&made.map, (yard_rect){133, 29, 5, 2}, 1);
    for (size_t i = 0; i < MAX_UNITS; i++)
        made.units[i].at = made.request.to;
    plan(&made);
    assert_int_equal(check_all(&made), 10);
    assert_int_equal(made.formation.orders[35].status, YARD_ANSWER_NO_ROOM);
    destroy(&made);
}

static void a_group_that_is_in_its_slots_stays_there(NO_STATE)
{
    size_t stayed = 0;
    for (uint64_t seed = 0; seed < 150; seed++) {
        march made = simulated_march(&(rng){seed});
        made.request.unit_count = MAX_UNITS;
        plan(&made);
        made.request.facing = made.formation.facing;
        size_t kept = 0;
        for (size_t i = 0; i < MAX_UNITS; i++) {
            made.units[kept] = made.units[i];
            made.units[kept].at = made.formation.orders[i].slot;
            kept += made.formation.orders[i].status == YARD_ANSWER_OK;
        }
        /* The ground by which it came counts towards slots, and so do units that got none. */
        bool is_alike = true;
        for (size_t i = 0; i < grid_area(&made.map); i++)
            is_alike &= made.map.terrain[i] <= 1;
        for (size_t i = 0; i < MAX_UNITS; i++)
            is_alike &= made.formation.orders[i].status != YARD_ANSWER_NO_ROOM;
        made.request.unit_count = kept;
        plan(&made);
        for (size_t i = 0; is_alike && i < kept; i++, stayed++)
            assert_true(cell_equal(made.formation.orders[i].slot, made.units[i].at));
        for (size_t i = 0; is_alike && i < kept; i++)
            assert_int_equal(made.formation.orders[i].stage_count, 0);
        destroy(&made);
    }
    assert_true(stayed > 500);
}

static void a_group_that_is_in_its_ranks_does_not_halt(NO_STATE)
{
    march made = company();
    plan(&made);
    for (size_t i = 0; i < 36; i++)
        assert_true(
            yard_formation_position(&made.formation, i, yard_formation_distance(&made.formation, 3))
                .x > made.units[i].at.x + 0.5 + 2);
    destroy(&made);
}

static double min_squares(const yard_point *from, const yard_point *to, size_t count,
                          unsigned taken)
{
    size_t next = (size_t)__builtin_popcount(taken);
    double min = next == count ? 0 : INFINITY;
    for (size_t i = 0; i < count; i++)
        if (!(taken >> i & 1))
            min = fmin(min, pow(yard_distance(from[next], to[i]), 2) +
                                min_squares(from, to, count, taken | 1U << i));
    return min;
}

static void assignment_is_the_best_of_all_orders(NO_STATE)
{
    rng random = {1};
    for (size_t round = 0; round < 200; round++) {
        size_t count = 1 + round % 7;
        yard_point points[14];
        size_t chosen[7];
        for (size_t i = 0; i < COUNT_OF(points); i++)
            points[i] =
                yard_centre_of(yard_coordinates(rng_cell(&random, (yard_rect){-5, -5, 12, 12})));
        MUST(yard_assign(points, points + 7, count, (yard_stop){0}, chosen));
        double sum = 0;
        unsigned taken = 0;
        for (size_t i = 0; i < count; i++) {
            sum += pow(yard_distance(points[i], points[7 + chosen[i]]), 2);
            taken |= 1U << chosen[i];
        }
        assert_int_equal(taken, (1U << count) - 1);
        assert_true(fabs(sum - min_squares(points, points + 7, count, 0)) < 1e-6);
    }
}

/* Targets on a lattice, and sources near a stretched copy of it. The best pairing is then known. */
static void a_large_assignment_is_nearly_the_best(NO_STATE)
{
    enum { SIDE = 31, COUNT = SIDE * SIDE, SHUFFLE = 400 };
    rng random = {1};
    yard_point from[COUNT];
    yard_point to[COUNT];
    size_t chosen[COUNT];
    for (int32_t i = 0; i < COUNT; i++) {
        const yard_cell cell = {i % SIDE, i / SIDE};
        to[i * SHUFFLE % COUNT] = (yard_point){cell.x, cell.y};
        /* The gradient of a convex function, which by Brenier's theorem is an optimal map. */
        from[i] = (yard_point){2 * cell.x + cell.y / 2.0 + cell.x * cell.x / 30.0,
                               cell.x / 2.0 + cell.y + rng_between(&random, 0, 9) / 1e3};
    }
    MUST(yard_assign(from, to, COUNT, (yard_stop){0}, chosen));
    bool is_taken[COUNT] = {0};
    double misses = 0;
    for (size_t i = 0; i < COUNT; i++) {
        assert_false(is_taken[chosen[i]]);
        is_taken[chosen[i]] = true;
        misses += yard_distance(to[chosen[i]], to[i * SHUFFLE % COUNT]);
    }
    assert_true(misses / COUNT < 1);
}

static bool count_down(void *checks_left)
{
    return --*(int *)checks_left < 0;
}

static void planning_stops_at_any_check(NO_STATE)
{
    march made = company();
    int allowed = 0;
    for (int left = 0; try_plan(&made, count_down, &left) == YARD_STOPPED; left = allowed += 7)
        assert_null(made.formation.orders);
    assert_true(allowed > 100);
    assert_int_equal(check_all(&made), 36);
    destroy(&made);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(units_march_to_free_slots_within_their_speeds),
        cmocka_unit_test(shapes_have_their_measures),
        cmocka_unit_test(higher_roles_stand_behind_at_any_facing),
        cmocka_unit_test(slots_keep_to_the_goals_side_of_a_wall),
        cmocka_unit_test(the_group_files_through_a_gate_and_forms_again),
        cmocka_unit_test(a_full_room_turns_the_rest_away),
        cmocka_unit_test(a_group_that_is_in_its_slots_stays_there),
        cmocka_unit_test(a_group_that_is_in_its_ranks_does_not_halt),
        cmocka_unit_test(a_large_assignment_is_nearly_the_best),
        cmocka_unit_test(assignment_is_the_best_of_all_orders),
        cmocka_unit_test(planning_stops_at_any_check),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
