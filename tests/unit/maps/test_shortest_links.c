/* Exact paths and fields, and any-angle paths, through random links on simulated maps, against
 * brute force. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "maps/query/probes/probes.h"
#include "tests/support/field_check.h"
#include "tests/support/must.h"
#include "tests/support/plane.h"
#include "tests/support/rig.h"
#include "tests/support/simulated.h"
#include "tests/support/unit.h"

enum { MAX_LINKS = 300, GOALS = 12 };

typedef struct {
    yard_absolute_cell from, to;
    double cost;
} edge;

typedef struct {
    grid map;
    edge edges[2 * MAX_LINKS];
    size_t count;
    yard_diagonal diagonal;
    bool charges_entry; /* only with no diagonals */
    yard_absolute_cell start, goals[GOALS];
    double costs[GOALS]; /* the true ones */
} trial;

static yard_absolute_cell random_end(const trial *test, rng *random)
{
    if (test->count > 0 && rng_percent(random, 15))
        return test->edges[rng_between(random, 0, (int32_t)test->count - 1)].to;
    yard_absolute_cell cell = grid_random_free_cell(&test->map, random);
    if (rng_percent(random, 15))
        cell.x -= (cell.x - test->map.bounds.x) % 32;
    if (rng_percent(random, 15))
        cell.y -= (cell.y - test->map.bounds.y) % 32;
    return cell;
}

static yard_snapshot *linked_world(trial *test, rng *random)
{
    static const int32_t counts[] = {1, 2, 5, 15, 60, MAX_LINKS};
    static const int32_t costs[] = {0, 3, 12, 12, 60, 1000000};
    yard_snapshot *world = grid_to_snapshot(&test->map);
    const bool are_short = rng_percent(random, 50);
    const bool have_fractions = rng_percent(random, 30);
    for (int32_t i = counts[rng_between(random, 0, 5)]; i > 0; i--) {
        edge link = {.from = random_end(test, random)};
        link.to = random_end(test, random);
        yard_absolute_cell near =
            rng_cell(random, (yard_rect){link.from.x - 6, link.from.y - 6, 13, 13});
        link.to = are_short && grid_at(&test->map, near) ? near : link.to;
        const uint32_t whole = (uint32_t)rng_between(random, 0, costs[rng_between(random, 0, 5)]);
        const uint32_t part =
            have_fractions && whole < 100 ? (uint32_t)rng_between(random, 0, 2000) : 0;
        const bool both_ways = rng_percent(random, 50);
        char name[16];
        snprintf(name, sizeof name, "link%d", i);
        const yard_feature feature = {
            .name = name,
            .traits = {.kind = YARD_LINK, .link = {link.from, link.to, both_ways, whole, part}}};
        edit_world(&world, &(yard_change){.action = YARD_PLACE, .feature = &feature}, 1);
        if (!grid_at(&test->map, link.from) || !grid_at(&test->map, link.to))
            continue;
        link.cost = whole + part / 1e6;
        test->edges[test->count++] = link;
        if (both_ways)
            test->edges[test->count++] = (edge){link.to, link.from, link.cost};
    }
    yard_feature profile = yard_default_profile;
    profile.traits.profile.diagonal = test->diagonal;
    profile.traits.profile.charges_entry = test->charges_entry;
    edit_world(&world, &(yard_change){.action = YARD_PLACE, .feature = &profile}, 1);
    return world;
}

static double step_cost(const trial *test, yard_absolute_cell from, yard_absolute_cell to)
{
    double cost = grid_step_cost(&test->map, from, to);
    if (!test->charges_entry || isinf(cost))
        return cost;
    return from.x != to.x && from.y != to.y ? (double)INFINITY : grid_at(&test->map, to);
}

static bool lower(double *cost, double offered)
{
    bool is_lower = offered < *cost - 1e-9;
    *cost = is_lower ? offered : *cost;
    return is_lower;
}

/* Bellman-Ford. */
static void solve_on_grid(trial *test)
{
    const grid *map = &test->map;
    const size_t area = grid_area(map);
    double *costs = must_allocate(2 * area, sizeof *costs);
    double *spread = costs + area;
    for (size_t i = 0; i < 2 * area; i++)
        costs[i] = INFINITY;
    costs[grid_index(map, test->start)] = 0;
    for (bool has_changed = true, is_backwards = false; has_changed; is_backwards = !is_backwards) {
        has_changed = false;
        for (size_t n = 0; n < area; n++) {
            size_t i = is_backwards ? area - 1 - n : n;
            if (!lower(&spread[i], costs[i]))
                continue;
            for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
                yard_absolute_cell to = cell_moved(grid_cell(map, i), direction, 1);
                if (grid_at(map, to))
                    has_changed |= lower(&costs[grid_index(map, to)],
                                         costs[i] + step_cost(test, grid_cell(map, i), to));
            }
        }
        for (const edge *link = test->edges; link < test->edges + test->count; link++)
            has_changed |= lower(&costs[grid_index(map, link->to)],
                                 costs[grid_index(map, link->from)] + link->cost);
    }
    for (size_t i = 0; i < GOALS; i++)
        test->costs[i] = costs[grid_index(map, test->goals[i])];
    free(costs);
}

static yard_point centre_of(const trial *test, yard_absolute_cell cell)
{
    return (yard_point){cell.x - test->map.bounds.x + 0.5, cell.y - test->map.bounds.y + 0.5};
}

/* Dijkstra over the goals, every link's ends and every corner, with every line tested. */
static void solve_in_plane(trial *test)
{
    const grid *map = &test->map;
    const bool squeezes = test->diagonal == YARD_DIAGONAL_ALWAYS;
    struct node {
        yard_point point;
        double cost;
        bool is_settled;
    } *nodes = must_allocate(grid_area(map) + GOALS + 2 * test->count + 1, sizeof *nodes);
    size_t count = 0;
    for (size_t i = 0; i < GOALS; i++)
        nodes[count++] = (struct node){centre_of(test, test->goals[i]), INFINITY, false};
    for (size_t i = 0; i < test->count; i++) {
        nodes[count++] = (struct node){centre_of(test, test->edges[i].from), INFINITY, false};
        nodes[count++] = (struct node){centre_of(test, test->edges[i].to), INFINITY, false};
    }
    for (size_t i = 0; i < grid_area(map); i++) {
        const yard_absolute_cell at = grid_cell(map, i);
        unsigned walls = 0;
        for (int side = 0; side < 4; side++)
            walls |= !grid_at(map, (yard_absolute_cell){at.x - side % 2, at.y - side / 2}) << side;
        if (__builtin_popcount(walls) == 1 || (squeezes && (walls == 6 || walls == 9)))
            nodes[count++] =
                (struct node){{at.x - map->bounds.x, at.y - map->bounds.y}, INFINITY, false};
    }
    nodes[count++] = (struct node){centre_of(test, test->start), 0, false};
    const double per_cell = grid_at(map, test->start);
    for (size_t at = count - 1, next; at < count; at = next) {
        nodes[at].is_settled = true;
        if (at >= GOALS && at < GOALS + 2 * test->count && (at - GOALS) % 2 == 0)
            lower(&nodes[at + 1].cost, nodes[at].cost + test->edges[(at - GOALS) / 2].cost);
        next = count;
        for (size_t i = 0; i < count; i++) {
            double cost =
                nodes[at].cost + per_cell * yard_distance(nodes[at].point, nodes[i].point);
            if (cost < nodes[i].cost &&
                plane_is_clear(map, squeezes, nodes[at].point, nodes[i].point))
                nodes[i].cost = cost;
            if (!nodes[i].is_settled &&
                nodes[i].cost < (next < count ? nodes[next].cost : INFINITY))
                next = i;
        }
    }
    for (size_t i = 0; i < GOALS; i++)
        test->costs[i] = nodes[i].cost;
    free(nodes);
}

static double link_cost(const trial *test, yard_point from, yard_point to)
{
    double min = INFINITY;
    for (const edge *link = test->edges; link < test->edges + test->count; link++)
        if (yard_distance(centre_of(test, link->from), from) == 0 &&
            yard_distance(centre_of(test, link->to), to) == 0)
            min = fmin(min, link->cost);
    return min;
}

static yard_point point_of(const trial *test, const yard_path *path, size_t i)
{
    return path->points ? centre_of(test, path->points[i])
                        : (yard_point){path->plane_points[i].x - test->map.bounds.x,
                                       path->plane_points[i].y - test->map.bounds.y};
}

/* Infinite if it breaks a rule. */
static double walked_cost(const trial *test, const yard_path *path)
{
    double cost = 0;
    for (size_t i = 0, link = 0; i + 1 < path->point_count; i++) {
        const yard_point from = point_of(test, path, i);
        const yard_point to = point_of(test, path, i + 1);
        if (link < path->link_count && path->links[link].at == i) {
            cost += link_cost(test, from, to);
            link++;
        } else if (path->points) {
            cost += step_cost(test, path->points[i], path->points[i + 1]);
        } else {
            assert_true(
                plane_is_clear(&test->map, test->diagonal == YARD_DIAGONAL_ALWAYS, from, to));
            assert_true(yard_distance(from, to) > 0);
            cost += grid_at(&test->map, test->start) * yard_distance(from, to);
        }
    }
    return cost;
}

static void assert_near(double found, double expected)
{
    if (!(fabs(found - expected) <= 2e-5 + 2e-6 * expected))
        fail_msg("%.6f is not %.6f", found, expected);
}

/* A query for some of the goals. */
static void check_query(rig *engine, const trial *test, yard_path_query query, size_t first)
{
    double best = INFINITY;
    bool is_reachable = false;
    for (size_t i = 0; i < query.goal.count; i++) {
        is_reachable |= !isinf(test->costs[first + i]);
        if (yard_path_is_within_budget(&query, test->costs[first + i]))
            best = fmin(best, test->costs[first + i] + (query.goal.bias ? query.goal.bias[i] : 0));
    }
    yard_path path;
    yard_status status = yard_path_find(engine->nav, engine->searcher, &query, &path);
    assert_int_equal(status, !is_reachable ? YARD_UNREACHABLE
                             : isinf(best) ? YARD_OVER_BUDGET
                                           : YARD_OK);
    if (status != YARD_OK)
        return;
    assert_near(path.cost + (query.goal.bias ? query.goal.bias[path.goal] : 0), best);
    assert_near(walked_cost(test, &path), path.cost);
    assert_near(yard_distance(point_of(test, &path, 0), centre_of(test, test->start)), 0);
    assert_near(yard_distance(point_of(test, &path, path.point_count - 1),
                              centre_of(test, query.goal.cells[path.goal])),
                0);
    if (path.points)
        return;
    const yard_points_check check = {.points = path.plane_points, .count = path.point_count};
    yard_verdict verdict;
    MUST(yard_check_points(engine->nav, engine->searcher, &check, &verdict));
    assert_true(verdict.is_valid);
    assert_near(verdict.cost, path.cost);
}

static void check_field(rig *engine, const trial *test, size_t goal)
{
    const yard_field_query query = {
        .goal.to = test->goals[goal], .mode = YARD_MODE_EXACT, .format = YARD_FIELD_COST};
    yard_field_cache *cache = yard_field_cache_create(0);
    uint8_t *cells = field_cells(cache, engine, &query, test->map.bounds);
    float cost;
    memcpy(&cost, cells + grid_index(&test->map, test->start) * sizeof cost, sizeof cost);
    if (isinf(test->costs[goal]))
        assert_true(isinf(cost));
    else
        assert_near(cost, test->costs[goal]);
    free(cells);
    yard_field_cache_destroy(cache);
}

static void check_trial(rig *engine, trial *test, yard_mode mode, rng *random)
{
    yard_snapshot *world = linked_world(test, random);
    rig_show_for(engine, world, mode);
    do
        test->start = random_end(test, random);
    while (!grid_at(&test->map, test->start));
    for (size_t i = 0; i < GOALS; i += grid_at(&test->map, test->goals[i]) != 0)
        test->goals[i] = random_end(test, random);
    (mode == YARD_MODE_EXACT ? solve_on_grid : solve_in_plane)(test);
    for (size_t i = 0; i < 4 * (size_t)GOALS; i++) {
        const size_t first = i % GOALS;
        double bias[3];
        for (size_t j = 0; j < COUNT_OF(bias); j++)
            bias[j] = rng_between(random, 0, 40);
        yard_path_query query = {
            test->start,
            {.cells = test->goals + first, .count = i < GOALS || first + 3 > GOALS ? 1 : 3},
            .mode = mode,
            .output = mode == YARD_MODE_EXACT ? YARD_OUTPUT_CELLS : YARD_OUTPUT_WAYPOINTS};
        query.goal.bias = i >= 2 * (size_t)GOALS ? bias : NULL;
        query.has_budget =
            test->costs[first] > 0.1 && test->costs[first] < 1e5 && rng_percent(random, 40);
        query.max_cost = test->costs[first] + (rng_percent(random, 70) ? 0.0123 : -0.0123);
        check_query(engine, test, query, first);
    }
    for (size_t goal = 0; mode == YARD_MODE_EXACT && goal < 2; goal++)
        check_field(engine, test, goal);
    yard_snapshot_release(world);
    grid_destroy(&test->map);
}

static uint64_t seed_count(uint64_t usual)
{
    const char *setting = getenv("PATHYARD_SEEDS");
    return setting ? strtoull(setting, NULL, 10) : usual;
}

static grid random_map(land kind, int32_t max_side, rng *random)
{
    const int32_t width = rng_between(random, 20, max_side);
    const int32_t height = rng_between(random, 20, max_side);
    grid map = simulated_map(kind, (yard_rect){-7, 3, width, height}, random);
    if (rng_percent(random, 30))
        grid_fill(&map, (yard_rect){width / 2 - 7, 3, 1, height}, 0);
    const uint8_t cost = rng_percent(random, 30) ? 3 : 1;
    for (size_t i = 0; land_is_uniform(kind) && i < grid_area(&map); i++)
        map.terrain[i] = map.terrain[i] ? cost : 0;
    return map;
}

static void exact_paths_and_fields_are_shortest(NO_STATE)
{
    rig engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
    for (uint64_t seed = 0; seed < seed_count(80); seed++) {
        rng random = {seed};
        trial test = {.map = random_map(seed % LAND_COUNT, 170, &random)};
        test.charges_entry = rng_percent(&random, 25);
        test.diagonal = test.charges_entry ? YARD_DIAGONAL_NEVER : YARD_DIAGONAL_CLEAR;
        check_trial(&engine, &test, YARD_MODE_EXACT, &random);
    }
    rig_destroy(&engine);
}

/* A sweep rounds the two links' costs, which are three parts in a million apart, to the same. */
static void the_cheaper_of_two_nearly_equal_links_is_taken(NO_STATE)
{
    rig engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
    rng random = {1};
    grid map = simulated_map(0, (yard_rect){0, 0, 60, 60}, &random);
    grid_fill(&map, map.bounds, 2);
    grid_fill(&map, (yard_rect){0, 59, 1, 1}, 1);
    grid_fill(&map, (yard_rect){50, 0, 1, 60}, 0);
    const yard_absolute_cell entry = {49, 0};
    const yard_absolute_cell exit = {51, 0};
    for (uint32_t cheaper = 0; cheaper < 2; cheaper++) {
        yard_snapshot *world = grid_to_snapshot(&map);
        for (uint32_t i = 0; i < 2; i++) {
            const yard_feature link = {
                .name = i ? "b" : "a",
                .traits = {.kind = YARD_LINK,
                           .link = {entry, exit, false, 302, i == cheaper ? 0 : 1200}}};
            edit_world(&world, &(yard_change){.action = YARD_PLACE, .feature = &link}, 1);
        }
        rig_show_for(&engine, world, YARD_MODE_EXACT);
        const yard_path_query query = {{0, 0}, {.to = exit}, .mode = YARD_MODE_EXACT};
        yard_path path;
        MUST(yard_path_find(engine.nav, engine.searcher, &query, &path));
        assert_near(path.cost, 2 * 49 + 302);
        yard_snapshot_release(world);
    }
    grid_destroy(&map);
    rig_destroy(&engine);
}

static void any_angle_paths_are_shortest(NO_STATE)
{
    rig engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
    for (uint64_t seed = 0; seed < seed_count(36); seed++) {
        rng random = {seed};
        trial test = {.map = random_map(seed % LAND_ROADS, 50, &random)};
        test.diagonal = (yard_diagonal)rng_between(&random, 0, YARD_DIAGONAL_NEVER);
        check_trial(&engine, &test, YARD_MODE_ANY_ANGLE, &random);
    }
    rig_destroy(&engine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_paths_and_fields_are_shortest),
        cmocka_unit_test(the_cheaper_of_two_nearly_equal_links_is_taken),
        cmocka_unit_test(any_angle_paths_are_shortest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
