/* Routes round agents that cannot move, against a fine flood of the walker's free space. */
#include <stdlib.h>

#include "maps/base/random.h"
#include "tests/support/crowd.h"
#include "tests/support/must.h"
#include "tests/support/unit.h"

enum { SAMPLES_PER_CELL = 20 };

/* The flood's samples are too coarse to judge a way that has less than this to spare or lacks less.
 */
static const double doubt = 0.04;

static void send(yard_agent *agent, yard_point from, yard_point to)
{
    agent->position = on_ground(from);
    agent->target = on_ground(to);
    agent->has_target = true;
}

static void park(yard_agent *agent, yard_point at, double radius)
{
    *agent = (yard_agent){on_ground(at), .radius = radius};
}

static bool clears_walls(const grid *map, yard_point at, double radius)
{
    for (int32_t y = (int32_t)floor(at.y - radius); y <= at.y + radius; y++)
        for (int32_t x = (int32_t)floor(at.x - radius); x <= at.x + radius; x++) {
            const yard_point nearest = {fmin(fmax(at.x, x), x + 1), fmin(fmax(at.y, y), y + 1)};
            if (!grid_at(map, (yard_absolute_cell){x, y}) && yard_distance(at, nearest) < radius)
                return false;
        }
    return true;
}

/* Agent 0 is the walker, and the first `count` but it are in its way. */
static bool has_room(const crowd *scene, size_t count, yard_point at, double radius)
{
    for (size_t i = 1; i < count; i++) {
        const yard_point apart = yard_point_minus(at, from_above(scene->agents[i].position));
        const double min = radius + scene->agents[i].radius;
        if (yard_dot(apart, apart) < min * min)
            return false;
    }
    return !scene->map.terrain || clears_walls(&scene->map, at, radius);
}

/* Whether a disc can get from the walker's position to its target, within a square. */
static bool floods(const crowd *scene, size_t count, int32_t side, double radius)
{
    const int32_t across = side * SAMPLES_PER_CELL;
    const yard_rect samples = {0, 0, across, across};
    bool *is_seen = must_allocate(yard_rect_area(samples), sizeof *is_seen);
    yard_cell *stack = must_allocate(yard_rect_area(samples) + 1, sizeof *stack);
    const yard_agent *walker = scene->agents;
    const yard_cell last =
        yard_cell_under(yard_point_times(from_above(walker->target), SAMPLES_PER_CELL));
    size_t depth = 1;
    stack[0] = yard_cell_under(yard_point_times(from_above(walker->position), SAMPLES_PER_CELL));
    while (depth > 0 && !yard_cell_equal(stack[depth - 1], last)) {
        const yard_cell from = stack[--depth];
        for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction += 2) {
            const yard_cell next = yard_cell_moved(from, direction, 1);
            if (!yard_rect_holds(samples, next) || is_seen[yard_rect_index(samples, next)])
                continue;
            is_seen[yard_rect_index(samples, next)] = true;
            if (has_room(scene, count,
                         yard_point_times(yard_centre_of(next), 1.0 / SAMPLES_PER_CELL), radius))
                stack[depth++] = next;
        }
    }
    free(is_seen);
    free(stack);
    return depth > 0;
}

/* Steps until the walker is no longer on its way, and checks that it overlaps nothing. */
static yard_answer walk(crowd *scene, double max_seconds)
{
    for (int step = 0; step * scene->query.time_step < max_seconds; step++) {
        MUST(crowd_steer(scene));
        if (scene->results[0].status != YARD_ANSWER_OK)
            break;
        crowd_move(scene);
        assert_true(has_room(scene, scene->query.agent_count, from_above(scene->agents[0].position),
                             scene->agents[0].radius - 1e-5));
    }
    return scene->results[0].status;
}

static yard_point random_point(uint64_t *seed, double low, double high)
{
    const double x = low + (high - low) * yard_random_share(seed);
    return (yard_point){x, low + (high - low) * yard_random_share(seed)};
}

/* Walls and rows of guards, which may be on open ground. False if the walker has no room. */
static bool simulate(crowd *scene, uint64_t seed, int32_t side)
{
    enum { BORDER = 4 };
    static const double radii[] = {0.4, 0.4, 0.25, 0.48, 0.7, 0.9, 1.4};
    const double radius = radii[yard_random_below(&seed, COUNT_OF(radii))];
    const bool is_open = yard_random_below(&seed, 6) == 0;
    grid map = grid_create((yard_rect){0, 0, side, side}, 1);
    for (uint32_t walls = yard_random_below(&seed, (uint32_t)(side / 3.0 / radius)); walls > 0;
         walls--) {
        const yard_cell corner = yard_cell_under(random_point(&seed, 0, side));
        const int32_t length = 1 + (int32_t)yard_random_below(&seed, (uint32_t)side / 2);
        const bool is_level = yard_random_below(&seed, 2);
        grid_fill(
            &map,
            yard_rect_overlap(map.bounds, (yard_rect){corner.x, corner.y, is_level ? length : 1,
                                                      is_level ? 1 : length}),
            0);
    }
    *scene = crowd_create(1 + yard_random_below(&seed, (uint32_t)(side * side / 6)),
                          is_open ? NULL : &map);
    if (is_open)
        grid_destroy(&map);
    const double border = is_open ? BORDER + 1 : 0;
    yard_point at = {0, 0};
    yard_point heading = {0, 0};
    size_t count = 1;
    for (size_t tries = 1; tries < scene->query.agent_count; tries++) {
        const double own = 0.3 + 0.6 * yard_random_share(&seed) * yard_random_share(&seed);
        heading = yard_unit(yard_point_plus(heading, random_point(&seed, -1, 1), 0.6));
        at = yard_point_plus(at, heading, 2 * own + 3 * radius * yard_random_share(&seed));
        if (yard_random_below(&seed, 10) == 0 || fmin(at.x, at.y) <= border ||
            fmax(at.x, at.y) >= side - border)
            at = random_point(&seed, border, side - border);
        if (is_open || clears_walls(&scene->map, at, own))
            park(&scene->agents[count++], at, own);
    }
    scene->query.agent_count = count;
    yard_point ends[2];
    size_t found = 0;
    for (int tries = 0; found < 2 && tries < 100; tries++) {
        ends[found] = random_point(&seed, 0, side);
        found += has_room(scene, count, ends[found], radius + 2 * doubt);
    }
    if (found == 2)
        send(scene->agents, ends[0], ends[1]);
    scene->agents[0].radius = radius;
    scene->agents[0].within = 0.1;
    return found == 2;
}

/* An agent that has arrived has shown that there was a way, as it never overlapped anything. */
static bool is_told_the_truth(const crowd *scene, int32_t side)
{
    const yard_agent *walker = scene->agents;
    const yard_steering *told = scene->results;
    const double radius = walker->radius;
    /* A wide agent need only find the gaps between walls that whole cells leave it. */
    const double among_walls = radius > 0.5 ? 1.1 * ceil(2 * radius) / 2 : radius + doubt / 2;
    switch (told->status) {
    case YARD_ANSWER_ARRIVED:
        return yard_distance(from_above(walker->position), from_above(walker->target)) <=
               walker->within;
    case YARD_ANSWER_STUCK:
        return scene->agents[told->blocked_by].max_speed == 0 &&
               !floods(scene, scene->query.agent_count, side, radius + doubt / 2) &&
               floods(scene, 1, side, radius - doubt);
    case YARD_ANSWER_UNREACHABLE:
    case YARD_ANSWER_GOAL_BLOCKED:
        return !floods(scene, 1, side, among_walls);
    default:
        return false;
    }
}

static void a_lone_walker_arrives_if_there_is_a_way_and_is_told_if_not(NO_STATE)
{
    const char *asked = getenv("PATHYARD_SEEDS");
    const uint64_t seeds = asked ? strtoull(asked, NULL, 10) : 150;
    size_t counts[YARD_ANSWER_END] = {0};
    size_t wrong = 0;
    for (uint64_t seed = 1; seed <= seeds; seed++) {
        const int32_t side = 12 + (int32_t)(seed % 4) * 6;
        crowd scene;
        if (simulate(&scene, seed, side)) {
            const double radius = scene.agents[0].radius;
            const yard_answer told = walk(&scene, 10.0 * side);
            const bool is_right = is_told_the_truth(&scene, side);
            if (!is_right)
                print_error("seed %d: radius %g is %s at [%g, %g]\n", (int)seed, radius,
                            yard_answer_name(told), scene.agents[0].position.x,
                            scene.agents[0].position.y);
            wrong += !is_right;
            counts[told]++;
        }
        crowd_destroy(&scene);
    }
    print_message("%zu arrived, %zu stuck, %zu unreachable\n", counts[YARD_ANSWER_ARRIVED],
                  counts[YARD_ANSWER_STUCK], counts[YARD_ANSWER_UNREACHABLE]);
    assert_int_equal(wrong, 0);
    assert_true(counts[YARD_ANSWER_ARRIVED] > seeds / 2 && counts[YARD_ANSWER_STUCK] > 0);
}

static void a_walker_leaves_a_deep_pocket_of_guards(NO_STATE)
{
    enum { ARM = 25, BACK = 12 };
    for (int has_world = 0; has_world < 2; has_world++) {
        grid map = has_world ? grid_create((yard_rect){0, 0, 70, 40}, 1) : (grid){0};
        crowd scene = crowd_create(1 + 2 * ARM + BACK, has_world ? &map : NULL);
        yard_agent *next = scene.agents + 1;
        for (int i = 0; i < ARM; i++) {
            park(next++, (yard_point){20 + i, 14}, 0.4);
            park(next++, (yard_point){20 + i, 15 + BACK}, 0.4);
        }
        for (int i = 0; i < BACK; i++)
            park(next++, (yard_point){19 + ARM, 15 + i}, 0.4);
        send(scene.agents, (yard_point){40, 20.5}, (yard_point){60, 20.5});
        assert_int_equal(walk(&scene, 55), YARD_ANSWER_ARRIVED);
        crowd_destroy(&scene);
    }
}

static void a_plugged_door_sends_a_walker_to_one_that_is_far_away(NO_STATE)
{
    grid map = grid_create((yard_rect){0, 0, 41, 100}, 1);
    grid_fill(&map, (yard_rect){20, 0, 1, 5}, 0);
    grid_fill(&map, (yard_rect){20, 6, 1, 93}, 0);
    crowd scene = crowd_create(4, &map);
    scene.query.time_step = 0.25;
    park(&scene.agents[1], (yard_point){10, 40}, 0.4);
    park(&scene.agents[2], (yard_point){20.5, 5.5}, 0.4);
    park(&scene.agents[3], (yard_point){20.5, 99.5}, 0.4);
    send(scene.agents, (yard_point){3, 5.5}, (yard_point){38, 5.5});
    assert_int_equal(walk(&scene, 1), YARD_ANSWER_STUCK);
    assert_int_equal(scene.results[0].blocked_by, 2);
    scene.query.agent_count = 3;
    assert_int_equal(walk(&scene, 150), YARD_ANSWER_ARRIVED);
    crowd_destroy(&scene);
}

/* Each side is too large to flood. */
static void a_guard_that_halves_a_large_world_is_found_out(NO_STATE)
{
    enum { WIDTH = 2400, HEIGHT = 1000, DOOR = 500 };
    grid map = grid_create((yard_rect){0, 0, WIDTH, HEIGHT}, 1);
    grid_fill(&map, (yard_rect){WIDTH / 2, 0, 1, HEIGHT}, 0);
    grid_fill(&map, (yard_rect){WIDTH / 2, DOOR, 1, 2}, 1);
    grid_fill(&map, (yard_rect){WIDTH / 2, DOOR + 150, 1, 1}, 1);
    crowd scene = crowd_create(5, &map);
    for (int i = 0; i < 2; i++) {
        send(&scene.agents[i], (yard_point){1100, DOOR + 30 * i},
             (yard_point){1300, DOOR - 30 * i});
        scene.agents[i].radius = 0.4 + 0.5 * i;
    }
    park(&scene.agents[2], (yard_point){1150, DOOR}, 0.4);
    park(&scene.agents[3], (yard_point){WIDTH / 2.0 + 0.5, DOOR + 1}, 0.4);
    for (int is_shut = 0; is_shut < 2; is_shut++) {
        park(&scene.agents[4], (yard_point){WIDTH / 2.0 + 0.5, DOOR + 150.5}, 0.4);
        scene.query.agent_count = is_shut ? 5 : 4;
        MUST(crowd_steer(&scene));
        assert_int_equal(scene.results[0].status, is_shut ? YARD_ANSWER_STUCK : YARD_ANSWER_OK);
        assert_int_equal(scene.results[1].status, YARD_ANSWER_STUCK);
        assert_int_equal(scene.results[1].blocked_by, 3);
    }
    crowd_destroy(&scene);
}

static void walkers_go_round_a_parked_army(NO_STATE)
{
    enum { WALKERS = 12, ARMY = 300, FILES = 20 };
    grid map = grid_create((yard_rect){0, 0, 80, 50}, 1);
    crowd scene = crowd_create(WALKERS + ARMY, &map);
    scene.query.time_step = 0.25;
    for (int i = 0; i < ARMY; i++) {
        const yard_cell place = {i / FILES, i % FILES};
        park(&scene.agents[WALKERS + i], (yard_point){30 + 1.2 * place.x, 14 + 1.2 * place.y}, 0.4);
    }
    for (int i = 0; i < WALKERS; i++) {
        send(&scene.agents[i], (yard_point){10, 8 + 3 * i}, (yard_point){70, 8 + 3 * i});
        scene.agents[i].radius = 0.4 + 0.5 * (i % 3);
    }
    size_t arrived = 0;
    for (int step = 0; arrived < WALKERS && step < 400; step++) {
        MUST(crowd_steer(&scene));
        crowd_move(&scene);
        arrived = 0;
        for (int i = 0; i < WALKERS; i++)
            arrived += scene.results[i].status == YARD_ANSWER_ARRIVED;
    }
    assert_int_equal(arrived, WALKERS);
    crowd_destroy(&scene);
}

static void each_radius_takes_the_nearest_gap_that_it_fits(NO_STATE)
{
    for (int32_t cells = 1; cells <= 4; cells++) {
        grid map = grid_create((yard_rect){0, 0, 21, 30}, 1);
        grid_fill(&map, (yard_rect){10, 0, 2, 30}, 0);
        for (int32_t gap = 1; gap <= 3; gap++)
            grid_fill(&map, (yard_rect){10, 8 * gap - 4, 2, gap}, 1);
        crowd scene = crowd_create(1, &map);
        send(scene.agents, (yard_point){4, 3}, (yard_point){17, 3});
        scene.agents[0].radius = cells / 2.0 - 0.1;
        double furthest = 0;
        while (walk(&scene, 0.05) == YARD_ANSWER_OK && furthest < 1000)
            furthest = fmax(furthest + 1e-3, scene.agents[0].position.y);
        assert_int_equal(scene.results[0].status,
                         cells < 4 ? YARD_ANSWER_ARRIVED : YARD_ANSWER_UNREACHABLE);
        assert_true(cells == 4 || fabs(furthest - (8.5 * cells - 4)) < 2);
        crowd_destroy(&scene);
    }
}

/* Forty attackers, who come from one side. Returns how many end in range. */
static size_t besiege(double body, double within, bool has_world, uint64_t seed)
{
    enum { ATTACKERS = 40, FILES = 8 };
    const yard_point target = {30, 15};
    grid map = has_world ? grid_create((yard_rect){0, 0, 44, 30}, 1) : (grid){0};
    crowd scene = crowd_create(ATTACKERS + (body > 0), has_world ? &map : NULL);
    for (int i = 0; i < ATTACKERS; i++) {
        const yard_cell place = {i / FILES, i % FILES};
        const yard_point start = {6 + 1.5 * place.x, 10 + 1.5 * place.y};
        send(&scene.agents[i], yard_point_plus(start, random_point(&seed, -0.3, 0.3), 1), target);
        scene.agents[i].within = within;
        scene.agents[i].holds = true;
    }
    if (body > 0)
        park(&scene.agents[ATTACKERS], target, body);
    bool holds[ATTACKERS] = {0};
    size_t in_range = 0;
    size_t moving = 1;
    for (int step = 0; moving > 0 && step < 900; step++) {
        MUST(crowd_steer(&scene));
        in_range = moving = 0;
        for (int i = 0; i < ATTACKERS; i++) {
            const yard_steering *result = &scene.results[i];
            const double speed = yard_length(result->velocity);
            assert_true(!holds[i] || result->status == YARD_ANSWER_ARRIVED);
            holds[i] = result->status == YARD_ANSWER_ARRIVED;
            assert_true(!holds[i] ||
                        (speed == 0 &&
                         yard_distance(from_above(scene.agents[i].position), target) <= within));
            in_range += holds[i];
            moving += !holds[i] && (speed > 1e-3 || result->status != YARD_ANSWER_STUCK);
        }
        crowd_move(&scene);
    }
    assert_int_equal(moving, 0);
    crowd_destroy(&scene);
    return in_range;
}

static void attackers_that_hold_pack_the_room_round_a_target(NO_STATE)
{
    /* Each of these has room for 19: side by side in one ring, or in a disc. */
    assert_true(besiege(2, 2.5, true, 1) >= 18);
    assert_true(besiege(1.5, 2.5, false, 2) >= 18);
    assert_true(besiege(0, 1.6, true, 3) >= 16);
    assert_int_equal(besiege(0, 3.2, true, 4), 40);
}

static void a_mixed_crowd_that_holds_does_not_wall_off_its_own_room(NO_STATE)
{
    enum { COUNT = 80, FILES = 10 };
    crowd scene = crowd_create(COUNT, NULL);
    scene.query.time_step = 0.25;
    for (int i = 0; i < COUNT; i++) {
        const yard_cell place = {i / FILES, i % FILES};
        send(&scene.agents[i], (yard_point){3 * place.x, 3 * place.y}, (yard_point){50, 14});
        scene.agents[i].radius = i % 10 < 6 ? 0.4 : i % 10 < 9 ? 0.9 : 1.4;
        scene.agents[i].within = 12; /* its rim has room for about 60 */
        scene.agents[i].holds = true;
    }
    size_t arrived = 0;
    for (int step = 0; arrived < COUNT && step < 1500; step++) {
        MUST(crowd_steer(&scene));
        crowd_move(&scene);
        arrived = 0;
        for (int i = 0; i < COUNT; i++)
            arrived += scene.results[i].status == YARD_ANSWER_ARRIVED;
    }
    assert_int_equal(arrived, COUNT);
    crowd_destroy(&scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lone_walker_arrives_if_there_is_a_way_and_is_told_if_not),
        cmocka_unit_test(a_walker_leaves_a_deep_pocket_of_guards),
        cmocka_unit_test(a_plugged_door_sends_a_walker_to_one_that_is_far_away),
        cmocka_unit_test(a_guard_that_halves_a_large_world_is_found_out),
        cmocka_unit_test(walkers_go_round_a_parked_army),
        cmocka_unit_test(each_radius_takes_the_nearest_gap_that_it_fits),
        cmocka_unit_test(attackers_that_hold_pack_the_room_round_a_target),
        cmocka_unit_test(a_mixed_crowd_that_holds_does_not_wall_off_its_own_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
