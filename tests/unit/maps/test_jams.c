/* Simulated agents that can all move, and are in each other's way. */
#include "maps/query/searcher.h"
#include "tests/support/match.h"
#include "tests/support/must.h"
#include "tests/support/puzzle.h"
#include "tests/support/unit.h"

static const double no_overlap = 1e-5;

static void assert_solved(puzzle scene, const char *name, uint64_t number)
{
    crowd agents = puzzle_crowd(&scene);
    crowd_outcome outcome;
    if (!puzzle_run(&agents, 120, &outcome) || outcome.overlap > no_overlap ||
        outcome.wall_overlap > no_overlap)
        fail_msg("%s, %d: %zu arrived, with overlaps of %g, and %g with walls", name, (int)number,
                 outcome.arrived, outcome.overlap, outcome.wall_overlap);
    crowd_destroy(&agents);
}

static void known_jams_are_undone_in_any_order_and_mirrored(NO_STATE)
{
    static const char *const scenes[] = {
        "..#.. b.1.B ..#..",             /* parked in a door */
        "..####.. b..a...B ..####..",    /* the same with no target */
        "aB.......Ab #######.###",       /* one passing place, far from one end */
        "..###### b...1..B ..######",    /* a target behind one that has arrived */
        "B.###### ..a...bA ..######",    /* one must back out for the other to leave */
        "aB..Ab ##.###",                 /* a swap at a junction */
        "...###### ...CBAabc ...######", /* three turn their order round in a dead end */
    };
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        const puzzle scene = puzzle_drawn(scenes[i]);
        assert_true(puzzle_is_solvable(&scene));
        for (uint64_t variant = 0; variant < 4; variant++)
            assert_solved(puzzle_varied(scene, variant), scenes[i], variant);
    }
}

static void random_scenes_that_can_be_solved_are(NO_STATE)
{
    size_t solvable = 0;
    for (puzzle_kind kind = 0; kind < PUZZLE_KINDS; kind++)
        for (uint64_t seed = 1; seed <= 20; seed++) {
            const puzzle scene = puzzle_random(kind, seed);
            if (!puzzle_is_solvable(&scene))
                continue;
            assert_solved(puzzle_varied(scene, seed), puzzle_kind_name(kind), seed);
            solvable++;
        }
    assert_true(solvable > 60);
}

static void two_that_can_never_pass_are_stuck(NO_STATE)
{
    static const char *const scenes[] = {"aB....Ab", "aB.# ##.# ##Ab", "a..b..A"};
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        const puzzle drawn = puzzle_drawn(scenes[i]);
        assert_false(puzzle_is_solvable(&drawn));
        crowd scene = puzzle_crowd(&drawn);
        crowd_run(&scene, 5);
        for (uint32_t agent = 0; agent < 2; agent++) {
            if (!scene.agents[agent].has_target)
                continue;
            assert_int_equal(scene.results[agent].status, YARD_ANSWER_STUCK);
            assert_int_equal(scene.results[agent].blocked_by, 1 - agent);
        }
        crowd_destroy(&scene);
    }
}

static void they_are_stuck_once_they_meet_in_a_long_corridor(NO_STATE)
{
    const grid map = grid_create((yard_rect){0, 0, 100, 1}, 1);
    crowd scene = crowd_create(2, &map);
    for (size_t i = 0; i < 2; i++) {
        scene.agents[i].position = scene.agents[1 - i].target =
            on_ground((yard_point){i ? 99.5 : 0.5, 0.5});
        scene.agents[i].has_target = true;
    }
    crowd_run(&scene, 60);
    assert_int_equal(scene.results[0].status, YARD_ANSWER_STUCK);
    assert_int_equal(scene.results[1].status, YARD_ANSWER_STUCK);
    crowd_destroy(&scene);
}

static void thin_agents_pass_where_others_would_be_stuck(NO_STATE)
{
    const puzzle drawn = puzzle_drawn("aB....Ab");
    crowd scene = puzzle_crowd(&drawn);
    scene.agents[0].radius = scene.agents[1].radius = 0.2;
    assert_int_equal(crowd_run(&scene, 30).arrived, 2);
    crowd_destroy(&scene);
}

/* Two rooms of 8 × 8, and a corridor one cell wide. The first `parked` agents stand in that, and
 * the others change rooms. */
static void assert_corridor_clears(size_t count, size_t parked, bool is_two_way)
{
    enum { ROOM = 8, LENGTH = 8 };
    grid map = grid_create((yard_rect){0, 0, 2 * ROOM + LENGTH, ROOM}, 1);
    grid_fill(&map, (yard_rect){ROOM, 0, LENGTH, ROOM}, 0);
    grid_fill(&map, (yard_rect){ROOM, 3, LENGTH, 1}, 1);
    crowd scene = crowd_create(count, &map);
    for (int32_t i = 0; i < (int32_t)count; i++) {
        const yard_point west = yard_centre_of((yard_cell){i / 4, i % 4 * 2});
        const yard_point east = {2 * ROOM + LENGTH - west.x, west.y};
        const bool goes_west = is_two_way && i % 2;
        yard_agent *agent = &scene.agents[i];
        agent->position = on_ground(goes_west ? east : west);
        agent->target = on_ground(goes_west ? west : east);
        if (i < (int32_t)parked)
            agent->position = agent->target = on_ground((yard_point){ROOM + 2.5 + 3 * i, 3.5});
        agent->has_target = true;
    }
    const crowd_outcome outcome = crowd_run(&scene, 300);
    assert_int_equal(outcome.arrived, count);
    assert_true(outcome.overlap < no_overlap && outcome.wall_overlap < no_overlap);
    crowd_destroy(&scene);
}

static void a_queue_passes_agents_that_are_parked_and_earlier(NO_STATE)
{
    assert_corridor_clears(16, 2, false);
}

static void queues_take_turns_at_a_corridor(NO_STATE)
{
    assert_corridor_clears(16, 0, true);
}

static void an_agent_does_not_circle_a_target_among_others(NO_STATE)
{
    crowd scene = crowd_create(7, NULL);
    for (size_t i = 0; i < 7; i++) {
        const double angle = (double)i * M_PI / 3;
        yard_agent *agent = &scene.agents[i];
        agent->target =
            on_ground(yard_point_times((yard_point){cos(angle), sin(angle)}, i ? 1.6 : 0));
        agent->position = i ? agent->target : on_ground((yard_point){0.6, 0});
        agent->has_target = true;
        agent->max_speed = 3;
    }
    scene.agents[0].velocity = (yard_point){0, -3};
    assert_int_equal(crowd_run(&scene, 2).arrived, 7);
    crowd_destroy(&scene);
}

static void mixed_armies_get_through_each_other_at_a_choke(NO_STATE)
{
    for (uint64_t kind = 0; kind < 4; kind++) {
        grid map = grid_create((yard_rect){0, 0, 130, 40}, 1);
        grid_fill(&map, (yard_rect){40, 0, 4, 16}, 0);
        grid_fill(&map, (yard_rect){40, 24, 4, 16}, 0);
        match game = match_create(&map, (match_rules){20, 130, kind % 2, kind / 2, kind + 1});
        const crowd_outcome outcome = match_run(&game, 300);
        assert_int_equal(outcome.arrived, 40);
        assert_true(game.built > 0);
        assert_true(outcome.overlap < no_overlap && outcome.wall_overlap < no_overlap);
        match_destroy(&game);
    }
}

static bool stops_at_zero(void *checks_left)
{
    return --*(int *)checks_left < 0;
}

static void a_plan_can_be_stopped_and_then_gives_the_same(NO_STATE)
{
    const puzzle drawn = puzzle_drawn("......#### ..d.e.#### .FEDCBAabc ..f...#### ......####");
    crowd scene = puzzle_crowd(&drawn);
    yard_steering expected[PUZZLE_AGENTS];
    MUST(crowd_steer(&scene));
    memcpy(expected, scene.results, sizeof expected);
    yard_status status = YARD_STOPPED;
    for (int checks = 0; status == YARD_STOPPED; checks++) {
        int left = checks;
        scene.engine.searcher->stop = (yard_stop){stops_at_zero, &left};
        status = crowd_steer(&scene);
    }
    scene.engine.searcher->stop = (yard_stop){0};
    assert_int_equal(status, YARD_OK);
    for (size_t i = 0; i < PUZZLE_AGENTS; i++)
        assert_memory_equal(&scene.results[i].velocity, &expected[i].velocity, sizeof(yard_point));
    crowd_destroy(&scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_jams_are_undone_in_any_order_and_mirrored),
        cmocka_unit_test(random_scenes_that_can_be_solved_are),
        cmocka_unit_test(two_that_can_never_pass_are_stuck),
        cmocka_unit_test(they_are_stuck_once_they_meet_in_a_long_corridor),
        cmocka_unit_test(thin_agents_pass_where_others_would_be_stuck),
        cmocka_unit_test(a_queue_passes_agents_that_are_parked_and_earlier),
        cmocka_unit_test(queues_take_turns_at_a_corridor),
        cmocka_unit_test(an_agent_does_not_circle_a_target_among_others),
        cmocka_unit_test(mixed_armies_get_through_each_other_at_a_choke),
        cmocka_unit_test(a_plan_can_be_stopped_and_then_gives_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
