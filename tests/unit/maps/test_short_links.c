/* Paths, matrices and fields in `fast` mode, with links inside the hierarchy and beside it, against
 * a plain Dijkstra over the navigation grid's steps and link edges. */
#include <stdio.h>
#include <stdlib.h>

#include "maps/cache/nav_data_internal.h"
#include "maps/query/path/matrix.h"
#include "tests/support/field_check.h"
#include "tests/support/must.h"
#include "tests/support/path_check.h"
#include "tests/support/simulated.h"
#include "tests/support/unit.h"

enum { WORLDS = 30, VERSIONS = 3, STARTS = 16, MAX_GOALS = 3 };

typedef struct {
    yard_absolute_cell cells[MAX_GOALS];
    double bias[MAX_GOALS];
    size_t count;
} goal_list;

typedef struct {
    int seed;
    rng random;
    grid map;
    yard_snapshot *world;
    int link_count;
    rig engine;
    const yard_nav_grid *nav;
    goal_list goals;
    double *truth; /* for each cell, the least cost to a goal, with its bias */
    double found_sum, true_sum;
    size_t included, remaining, links_in_paths, links_in_fields;
} trial;

#define CHECK(work, condition)                                                                     \
    do {                                                                                           \
        if (!(condition))                                                                          \
            fail_msg("seed %d: %s", (work)->seed, #condition);                                     \
    } while (0)

static size_t index_of(const trial *work, yard_cell cell)
{
    return yard_rect_index(yard_nav_cells(work->nav), cell);
}

static double step_cost(const yard_nav_grid *nav, yard_cell from, unsigned direction)
{
    double sum = yard_step_cost_sum(nav, from, direction);
    if (sum == 0)
        return INFINITY;
    if (yard_nav_charges_entry(nav))
        return yard_nav_cost(nav, yard_cell_moved(from, direction, 1));
    return sum / 2 * (yard_is_diagonal(direction) && !yard_nav_is_hex(nav) ? M_SQRT2 : 1);
}

static uint64_t key_of(double cost)
{
    return (uint64_t)(cost * 1e6);
}

static void offer(trial *work, yard_heap *open, yard_cell cell, double cost)
{
    size_t index = index_of(work, cell);
    if (cost >= work->truth[index] - 1e-7)
        return;
    work->truth[index] = cost;
    assert_true(yard_heap_push(open, (yard_heap_item){key_of(cost), index}));
}

static void find_truth(trial *work)
{
    const yard_nav_grid *nav = work->nav;
    for (size_t i = 0; i < grid_area(&work->map); i++)
        work->truth[i] = INFINITY;
    yard_heap open = {0};
    for (size_t i = 0; i < work->goals.count; i++)
        offer(work, &open, yard_nav_local(nav, work->goals.cells[i]), work->goals.bias[i]);
    while (open.count > 0) {
        yard_heap_item next = yard_heap_pop(&open);
        double cost = work->truth[next.tie];
        if (key_of(cost) != next.key)
            continue;
        yard_cell at = yard_nav_local(nav, grid_cell(&work->map, next.tie));
        for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
            yard_cell from = yard_cell_moved(at, direction, 1);
            if (yard_step_cost_sum(nav, at, direction))
                offer(work, &open, from, cost + step_cost(nav, from, yard_opposite(direction)));
        }
        yard_link_edge_span arriving = yard_link_edges_to(&nav->link_edges, at);
        for (uint32_t i = arriving.first; i < arriving.end; i++) {
            const yard_link_edge *edge = &nav->link_edges.items[nav->link_edges.by_end[i]];
            offer(work, &open, edge->from, cost + edge->cost);
        }
    }
    free(open.items);
}

/* Portals add a few steps at each border, and cheap links make a way cross many for its cost. */
static void check_excess(const trial *work, double found, double truth)
{
    double slack = 24.0 * work->nav->component_tree->highest_cost;
    if (isinf(truth) ? !isinf(found) : !(found >= truth * 0.9999 && found <= truth * 1.3 + slack))
        fail_msg("seed %d: %f for %f", work->seed, found, truth);
}

static double link_cost(const trial *work, const char *name, yard_absolute_cell from,
                        yard_absolute_cell to)
{
    const yard_link_edges *edges = &work->nav->link_edges;
    yard_link_edge_span leaving = yard_link_edges_from(edges, yard_nav_local(work->nav, from));
    for (uint32_t i = leaving.first; i < leaving.end; i++)
        if (strcmp(edges->items[i].name, name) == 0 &&
            yard_cell_equal(edges->items[i].to, yard_nav_local(work->nav, to)))
            return edges->items[i].cost;
    return INFINITY;
}

static double walk_path(const trial *work, const yard_path *path)
{
    double cost = 0;
    size_t link = 0;
    for (size_t i = 0; i + 1 < path->point_count; i++) {
        yard_absolute_cell from = path->points[i];
        double leg = INFINITY;
        for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++)
            if (cell_equal(cell_moved(from, direction, 1), path->points[i + 1]))
                leg = step_cost(work->nav, yard_nav_local(work->nav, from), direction);
        if (link < path->link_count && path->links[link].at == i)
            leg = link_cost(work, path->links[link++].name, from, path->points[i + 1]);
        cost += leg;
    }
    return cost;
}

static yard_goal goal_of(const goal_list *goals)
{
    return goals->count == 1
               ? (yard_goal){.to = goals->cells[0]}
               : (yard_goal){.cells = goals->cells, .count = goals->count, .bias = goals->bias};
}

static void check_path(trial *work, rig *fresh, yard_absolute_cell from)
{
    double truth = work->truth[grid_index(&work->map, from)];
    yard_path_query query = {from, goal_of(&work->goals), .output = YARD_OUTPUT_CELLS};
    yard_path path;
    yard_status status = yard_path_find(fresh->nav, fresh->searcher, &query, &path);
    uint64_t rebuilt = path_fingerprint(status, &path);
    status = yard_path_find(work->engine.nav, work->engine.searcher, &query, &path);
    CHECK(work, path_fingerprint(status, &path) == rebuilt);
    CHECK(work, (status == YARD_OK) == !isinf(truth));
    if (status != YARD_OK)
        return;
    CHECK(work, cell_equal(path.points[0], from));
    CHECK(work, cell_equal(path.points[path.point_count - 1], work->goals.cells[path.goal]));
    CHECK(work, fabs(walk_path(work, &path) - path.cost) < 1e-3);
    double total = path.cost + work->goals.bias[path.goal];
    check_excess(work, total, truth);
    work->links_in_paths += path.link_count;
    if (truth < 10000) {
        work->found_sum += total;
        work->true_sum += truth;
    }
    query.output = YARD_OUTPUT_COST;
    path = rig_path(&work->engine, query);
    CHECK(work, path.cost + work->goals.bias[path.goal] >= total - 1e-3);
    check_excess(work, path.cost + work->goals.bias[path.goal], truth);
    if (work->goals.count > 1)
        return;
    yard_targets *targets;
    double cost;
    MUST(yard_targets_create(work->engine.nav, work->engine.searcher, YARD_MODE_FAST, false,
                             work->goals.cells, 1, &targets));
    MUST(yard_targets_measure(targets, work->engine.searcher, from, &cost));
    yard_targets_destroy(targets);
    CHECK(work, fabs(cost - path.cost) < 1e-6);
}

typedef struct {
    const trial *work;
    const yard_field *field;
} follower;

static double field_step(const void *context, yard_absolute_cell from, uint8_t direction,
                         yard_absolute_cell *to)
{
    const follower *self = context;
    const trial *work = self->work;
    *to = from;
    if (direction < YARD_DIRECTIONS) {
        *to = cell_moved(from, direction, 1);
        return step_cost(work->nav, yard_nav_local(work->nav, from), direction);
    }
    yard_field_link link;
    for (size_t i = 0; yard_field_link_at(self->field, work->engine.nav, i, &link); i++)
        if (direction == YARD_DIRECTION_TAKE_LINK && cell_equal(link.from, from)) {
            *to = link.to;
            return link_cost(work, link.name, from, link.to);
        }
    return INFINITY;
}

static void check_field(trial *work, rig *fresh)
{
    yard_field_cache *cache = yard_field_cache_create(RIG_BUDGET_BYTES);
    yard_field_cache *other = yard_field_cache_create(RIG_BUDGET_BYTES);
    yard_field_query query = {goal_of(&work->goals), .format = YARD_FIELD_COST};
    size_t area = grid_area(&work->map);
    uint8_t *costs = field_cells(cache, &work->engine, &query, work->map.bounds);
    query.format = YARD_FIELD_DIRECTION;
    uint8_t *directions = field_cells(cache, &work->engine, &query, work->map.bounds);
    uint8_t *rebuilt = field_cells(other, fresh, &query, work->map.bounds);
    CHECK(work, memcmp(directions, rebuilt, area) == 0);
    yard_field *field;
    MUST(yard_field_open(cache, work->engine.nav, work->engine.searcher, &query, &field,
                         &(bool){false}));
    double *followed = calloc(area, sizeof *followed);
    follow_directions_by(field_step, &(follower){work, field}, &work->map, directions, followed);
    for (size_t i = 0; i < area; i++) {
        double cost = yard_stored_cost(costs + i * sizeof(float));
        check_excess(work, cost, work->truth[i]);
        CHECK(work, isinf(cost) ? isinf(followed[i]) : followed[i] <= cost * 1.0001 + 1e-3);
        work->links_in_fields += directions[i] == YARD_DIRECTION_TAKE_LINK;
        if (i % 7 != 0)
            continue;
        yard_absolute_cell cell = grid_cell(&work->map, i);
        double value;
        MUST(yard_field_read_cells(field, work->engine.nav, &cell, 1, &value, (yard_stop){0}));
        CHECK(work, value == directions[i]);
    }
    yard_field_close(field);
    yard_field_cache_destroy(cache);
    yard_field_cache_destroy(other);
    free(followed);
    free(costs);
    free(directions);
    free(rebuilt);
}

/* Often on a tile's border or corner, where links then share their ends. */
static yard_absolute_cell random_end(trial *work, yard_rect area)
{
    yard_rect bounds = work->map.bounds;
    yard_absolute_cell cell = rng_cell(&work->random, yard_rect_overlap(area, bounds));
    if (rng_percent(&work->random, 25))
        cell.x -= (cell.x - bounds.x) % YARD_TILE;
    if (rng_percent(&work->random, 25))
        cell.y -= (cell.y - bounds.y) % YARD_TILE;
    return cell;
}

static void place_link(trial *work, int number)
{
    static const int32_t reaches[] = {3, 8, 8, 20, 40, 70};
    static const int32_t costs[] = {0, 2, 10, 30, 100, 1000000};
    rng *random = &work->random;
    char name[16];
    snprintf(name, sizeof name, "link%d", number);
    yard_feature link = {.name = name, .traits = {.kind = YARD_LINK}};
    bool is_mixed = work->seed % 3 == 0;
    yard_absolute_cell from = link.traits.link.from = random_end(work, work->map.bounds);
    int32_t reach = reaches[rng_between(random, 0, 4 + is_mixed)];
    do
        link.traits.link.to =
            random_end(work, yard_rect_grown((yard_rect){from.x, from.y, 1, 1}, reach));
    while (cell_equal(from, link.traits.link.to));
    link.traits.link.both_ways = !is_mixed || rng_percent(random, 80);
    int32_t max_cost = costs[rng_between(random, work->seed % 2, 4 + work->seed % 2)];
    link.traits.link.cost = (uint32_t)rng_between(random, 0, max_cost);
    link.traits.link.cost_millionths = link.traits.link.cost % 4 == 1 ? 123456 : 0;
    link.traits.is_off = rng_percent(random, 5);
    edit_world(&work->world, &(yard_change){.action = YARD_PLACE, .feature = &link}, 1);
}

static void begin_world(trial *work)
{
    static const land lands[] = {LAND_OPEN, LAND_SCATTERED_25, LAND_SCATTERED_40, LAND_ROOMS,
                                 LAND_MAZE};
    static const int link_counts[] = {2, 12, 60, 250};
    rng *random = &work->random;
    yard_rect bounds = simulated_bounds(100, random);
    bounds.width += work->seed % 6 == 1 ? 4 : 140;
    bounds.height += work->seed % 6 == 1 ? 4 : 80;
    work->map = simulated_map(lands[work->seed % 5], bounds, random);
    for (size_t i = 0; work->seed % 4 == 2 && i < grid_area(&work->map); i++)
        work->map.terrain[i] *= grid_cell(&work->map, i).x < bounds.x + 100 ? 6 : 2;
    yard_grid layout =
        rng_percent(random, 25) ? (yard_grid)rng_between(random, 1, 4) : YARD_GRID_SQUARE;
    MUST(yard_snapshot_create((yard_world_spec){bounds, layout, .terrain = work->map.terrain},
                              &work->world));
    yard_feature profile = yard_default_profile;
    if (layout == YARD_GRID_SQUARE) {
        profile.traits.profile.diagonal = (uint32_t)rng_between(random, 0, YARD_DIAGONAL_NEVER);
        profile.traits.profile.size = work->seed % 5 == 3 && rng_percent(random, 40) ? 2 : 1;
    }
    if (layout != YARD_GRID_SQUARE || profile.traits.profile.diagonal == YARD_DIAGONAL_NEVER)
        profile.traits.profile.charges_entry = rng_percent(random, 50);
    edit_world(&work->world, &(yard_change){.action = YARD_PLACE, .feature = &profile}, 1);
    work->link_count = link_counts[rng_between(random, 0, 3)];
    for (int i = 0; i < work->link_count; i++)
        place_link(work, i);
}

/* Now and then it makes the ground uneven, which leaves the links there to the link graph. */
static void edit(trial *work)
{
    for (int i = 0; i < 3; i++) {
        place_link(work, rng_between(&work->random, 0, work->link_count));
        yard_absolute_cell at = random_end(work, work->map.bounds);
        uint8_t terrain = rng_percent(&work->random, 12) ? 3 : (uint8_t)(i % 2);
        edit_world(&work->world,
                   &(yard_change){{.rect = {at.x, at.y, 4, 3}}, terrain, .action = YARD_PAINT}, 1);
    }
}

static bool choose_goals(trial *work)
{
    size_t wanted = rng_percent(&work->random, 60) ? 1 : MAX_GOALS;
    goal_list *goals = &work->goals;
    goals->count = 0;
    for (int tries = 0; tries < 100 && goals->count < wanted; tries++) {
        yard_absolute_cell cell = goals->cells[goals->count] = random_end(work, work->map.bounds);
        goals->bias[goals->count] = wanted > 1 ? 7.0 * rng_between(&work->random, 0, 2) : 0;
        goals->count += yard_nav_cost(work->nav, yard_nav_local(work->nav, cell)) > 0;
    }
    return goals->count == wanted;
}

static void check_version(trial *work)
{
    rig fresh = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
    rig_show(&fresh, work->world);
    rig_show(&work->engine, work->world);
    work->nav = work->engine.nav->grid;
    work->included += work->engine.nav->hierarchy->links.included_count;
    work->remaining += work->engine.nav->hierarchy->links.remaining_count;
    if (choose_goals(work)) {
        find_truth(work);
        yard_absolute_cell goal = work->goals.cells[0];
        yard_rect near = yard_rect_grown((yard_rect){goal.x, goal.y, 1, 1}, 12);
        for (int i = 0; i < STARTS; i++)
            check_path(work, &fresh, random_end(work, i % 4 ? work->map.bounds : near));
        check_field(work, &fresh);
    }
    rig_destroy(&fresh);
}

static void results_agree_with_dijkstra_and_with_a_rebuild(NO_STATE)
{
    trial work = {0};
    for (work.seed = 0; work.seed < WORLDS; work.seed++) {
        work.random = (rng){(uint64_t)work.seed};
        begin_world(&work);
        work.engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
        work.truth = calloc(grid_area(&work.map), sizeof *work.truth);
        for (int version = 0; version < VERSIONS; version++) {
            check_version(&work);
            edit(&work);
        }
        free(work.truth);
        rig_destroy(&work.engine);
        yard_snapshot_release(work.world);
        grid_destroy(&work.map);
    }
    assert_true(work.included > 1000 && work.remaining > 1000);
    assert_true(work.links_in_paths > 400 && work.links_in_fields > 400);
    assert_true(work.found_sum < 1.01 * work.true_sum);
}

/* The most links that a world may have, all over one border. */
static void crowded_links_do_not_swell_the_tables(NO_STATE)
{
    trial work = {.map = grid_create((yard_rect){0, 0, 256, 64}, 1)};
    grid_fill(&work.map, (yard_rect){130, 0, 1, 64}, 0);
    work.world = grid_to_snapshot(&work.map);
    for (int i = 0; i < YARD_MAX_LINKS; i++) {
        char name[16];
        snprintf(name, sizeof name, "link%d", i);
        const yard_feature link = {
            .name = name,
            .traits = {.kind = YARD_LINK,
                       .link = {{120 + i % 2, i % 3}, {140, i % 5}, 1, .cost = 5}}};
        edit_world(&work.world, &(yard_change){.action = YARD_PLACE, .feature = &link}, 1);
    }
    rig engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
    rig_show(&engine, work.world);
    const yard_short_links *links = &engine.nav->hierarchy->links;
    assert_int_equal(links->included_count, 2 * YARD_MAX_LINK_PORTALS);
    assert_int_equal(links->included_count + links->remaining_count, 2 * YARD_MAX_LINKS);
    rig_destroy(&engine);
    yard_snapshot_release(work.world);
    grid_destroy(&work.map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_agree_with_dijkstra_and_with_a_rebuild),
        cmocka_unit_test(crowded_links_do_not_swell_the_tables),
    };
    narrow_for_thread_sanitizer();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
