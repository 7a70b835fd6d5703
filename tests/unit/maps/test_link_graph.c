/* One-way and long links: the link graph against Dijkstra over all pairs of their ends and over the
 * cells, and reachability against Floyd and Warshall's closure. */
#include <stdio.h>
#include <stdlib.h>

#include "maps/cache/nav_data_internal.h"
#include "maps/query/path/matrix.h"
#include "tests/support/excess.h"
#include "tests/support/must.h"
#include "tests/support/path_check.h"
#include "tests/support/simulated.h"
#include "tests/support/unit.h"

enum { WORLDS = 12, VERSIONS = 2, PLACES = 6, MAX_LINKS = 130, MAX_EDGES = 2 * MAX_LINKS };

typedef struct {
    int seed;
    rng random;
    grid map;
    yard_snapshot *world;
    rig engine;
    yard_rect crowd;  /* many links end here, so that the graph's clusters differ in size */
    int32_t min_cost; /* of a link */
    size_t split_graphs, links_taken;
} trial;

static yard_absolute_cell random_end(trial *work, yard_rect area)
{
    yard_absolute_cell cell = rng_cell(&work->random, yard_rect_overlap(area, work->map.bounds));
    if (rng_percent(&work->random, 20))
        cell.x -= cell.x % YARD_TILE;
    if (rng_percent(&work->random, 20))
        cell.y -= cell.y % YARD_TILE;
    return cell;
}

static void place_link(trial *work, int number)
{
    static const int32_t reaches[] = {6, 20, 60, 1000};
    static const int32_t costs[] = {0, 10, 40, 150, 150, YARD_MAX_LINK_COST - 1};
    rng *random = &work->random;
    char name[16];
    snprintf(name, sizeof name, "link%d", number);
    yard_feature link = {.name = name, .traits = {.kind = YARD_LINK}};
    yard_absolute_cell from = link.traits.link.from =
        random_end(work, rng_percent(random, 30) ? work->crowd : work->map.bounds);
    int32_t reach = reaches[rng_between(random, 0, 2 + work->seed % 2)];
    do
        link.traits.link.to =
            random_end(work, yard_rect_grown((yard_rect){from.x, from.y, 1, 1}, reach));
    while (cell_equal(from, link.traits.link.to));
    link.traits.link.both_ways = rng_percent(random, 15);
    int32_t max_cost = costs[rng_between(random, 0, COUNT_OF(costs) - 1)];
    link.traits.link.cost =
        (uint32_t)rng_between(random, work->min_cost, work->min_cost + max_cost);
    link.traits.is_off = rng_percent(random, 5);
    edit_world(&work->world, &(yard_change){.action = YARD_PLACE, .feature = &link}, 1);
}

static void begin_world(trial *work, int seed, int32_t width, int32_t height)
{
    static const land lands[] = {LAND_OPEN,  LAND_ROADS,        LAND_SCATTERED_40,
                                 LAND_ROOMS, LAND_RANDOM_COSTS, LAND_MAZE};
    work->seed = seed;
    work->random = (rng){(uint64_t)seed};
    rng *random = &work->random;
    const yard_rect bounds = {0, 0, width, height};
    work->map = simulated_map(lands[seed % 6], bounds, random);
    yard_absolute_cell corner = rng_cell(random, bounds);
    work->crowd = (yard_rect){corner.x / YARD_TILE * YARD_TILE, corner.y / 2, 30, 20};
    bool charges_entry = seed / 6 % 2;
    yard_grid layout =
        charges_entry && seed % 2 ? (yard_grid)rng_between(random, 1, 4) : YARD_GRID_SQUARE;
    MUST(yard_snapshot_create((yard_world_spec){bounds, layout, .terrain = work->map.terrain},
                              &work->world));
    yard_feature profile = yard_default_profile;
    profile.traits.profile.charges_entry = charges_entry;
    if (charges_entry && layout == YARD_GRID_SQUARE)
        profile.traits.profile.diagonal = YARD_DIAGONAL_NEVER;
    edit_world(&work->world, &(yard_change){.action = YARD_PLACE, .feature = &profile}, 1);
    for (int i = 0; i < (seed % 5 == 3 ? 20 : MAX_LINKS); i++)
        place_link(work, i);
    work->engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
}

static void end_world(trial *work)
{
    rig_destroy(&work->engine);
    yard_snapshot_release(work->world);
    grid_destroy(&work->map);
}

/* The least costs between some places, with a distance query for every walk between links. */
static void solve_all_pairs(const yard_hierarchy *hierarchy, const yard_absolute_cell *places,
                            uint64_t costs[PLACES][PLACES])
{
    const yard_link_edge *edges = hierarchy->grid->link_edges.items;
    const uint32_t *remaining = hierarchy->links.remaining;
    size_t count = PLACES + hierarchy->links.remaining_count;
    yard_endpoint *ends = must_allocate(count + 1, sizeof *ends);
    uint64_t *steps = must_allocate(count * count, sizeof *steps);
    yard_sweeping sweeping = {0};
    for (size_t i = 0; i < count; i++)
        assert_true(yard_endpoint_set(&ends[i], hierarchy,
                                      i < PLACES ? yard_coordinates(places[i])
                                                 : edges[remaining[i - PLACES]].from));
    for (size_t i = 0; i < count; i++) {
        const yard_link_edge *edge = i < PLACES ? NULL : &edges[remaining[i - PLACES]];
        assert_true(yard_endpoint_set(&ends[count], hierarchy, edge ? edge->to : ends[i].cell));
        yard_distance_query query = {hierarchy, &sweeping, .from = &ends[count]};
        for (size_t to = 0; to < count; to++)
            steps[i * count + to] = (uint64_t)yard_distance_query_to(&query, &ends[to]) +
                                    (edge ? yard_link_edge_units(edge) : 0);
    }
    for (size_t from = 0; from < PLACES; from++) {
        uint64_t *best = steps + from * count;
        bool is_settled[PLACES + MAX_EDGES] = {false};
        for (size_t round = PLACES; round < count; round++) {
            size_t next = 0;
            for (size_t i = PLACES; i < count; i++)
                next = !is_settled[i] && (!next || best[i] < best[next]) ? i : next;
            is_settled[next] = true;
            for (size_t to = 0; to < count; to++)
                if (best[next] + steps[next * count + to] < best[to])
                    best[to] = best[next] + steps[next * count + to];
        }
        memcpy(costs[from], best, sizeof costs[from]);
    }
    for (size_t i = 0; i <= count; i++)
        yard_endpoint_clear(&ends[i]);
    yard_sweeping_clear(&sweeping);
    free(ends);
    free(steps);
}

static void check_trip(trial *work, rig *fresh, yard_path_query query, uint64_t all_pairs,
                       double in_matrix)
{
    yard_path path;
    yard_status status = yard_path_find(fresh->nav, fresh->searcher, &query, &path);
    uint64_t rebuilt = path_fingerprint(status, &path);
    status = yard_path_find(work->engine.nav, work->engine.searcher, &query, &path);
    assert_int_equal(path_fingerprint(status, &path), rebuilt);
    assert_int_equal(status == YARD_OK, all_pairs < YARD_FAR);
    assert_int_equal(status == YARD_OK, !isinf(in_matrix));
    if (status != YARD_OK)
        return;
    work->links_taken += path.link_count;
    double cost = path.cost;
    query.output = YARD_OUTPUT_COST;
    double said = rig_path(&work->engine, query).cost;
    /* On uneven ground, a useless link may split a walk into two that are each searched. */
    double slack = yard_nav_is_even(work->engine.nav->grid) ? 1 : 1.03;
    double expected = yard_table_to_real((yard_table_distance){(uint32_t)all_pairs});
    if (said != in_matrix || said < cost - 1e-6 || said > expected * slack + 1e-6)
        fail_msg("seed %d: a path of %f, a cost of %f, %f in a matrix, and %f by all pairs",
                 work->seed, cost, said, in_matrix, expected);
}

static void check_version(trial *work)
{
    rig fresh = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
    rig_show(&fresh, work->world);
    const yard_nav_data *data = work->engine.nav;
    work->split_graphs += data->link_graph->clusters.count > 3;
    yard_absolute_cell places[PLACES] = {{0}};
    for (size_t i = 0; i < PLACES;) {
        places[i] = random_end(work, i % 4 ? work->map.bounds : work->crowd);
        i += yard_nav_cost(data->grid, yard_coordinates(places[i])) > 0;
    }
    uint64_t all_pairs[PLACES][PLACES];
    solve_all_pairs(data->hierarchy, places, all_pairs);
    yard_targets *targets;
    MUST(yard_targets_create(data, work->engine.searcher, YARD_MODE_FAST, false, places, PLACES,
                             &targets));
    for (size_t from = 0; from < PLACES; from++) {
        double costs[PLACES];
        MUST(yard_targets_measure(targets, work->engine.searcher, places[from], costs));
        for (size_t to = 0; to < PLACES; to++)
            check_trip(work, &fresh, (yard_path_query){places[from], .goal.to = places[to]},
                       all_pairs[from][to], costs[to]);
    }
    yard_targets_destroy(targets);
    rig_destroy(&fresh);
}

static void costs_are_those_of_all_pairs_and_of_a_rebuild(NO_STATE)
{
    trial work = {0};
    for (int seed = 0; seed < WORLDS; seed++) {
        begin_world(&work, seed, 400 - seed % 7 * 20, 70 + seed % 4 * 20);
        for (int version = 0; version < VERSIONS; version++) {
            rig_show(&work.engine, work.world);
            if (version > 0 || yard_nav_is_even(work.engine.nav->grid))
                check_version(&work);
            place_link(&work, rng_between(&work.random, 0, MAX_LINKS - 1));
            yard_absolute_cell at = random_end(&work, work.map.bounds);
            edit_world(&work.world,
                       &(yard_change){{.rect = {at.x, at.y, 9, 3}}, .action = YARD_PAINT}, 1);
        }
        end_world(&work);
    }
    assert_true(work.split_graphs >= WORLDS / 2 && work.links_taken > 500);
}

/* `excess_measure` ends the program if an answer is illegal or too cheap, or a field circles. */
static void answers_are_near_those_of_the_cells(NO_STATE)
{
    static const int seeds[] = {0, 2, 7, 10};
    excess *found = must_allocate(ANSWER_KINDS, sizeof *found);
    trial work = {.min_cost = 1}; /* it takes a link of cost 0 for none */
    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        begin_world(&work, seeds[i], 150, 70);
        rig_show(&work.engine, work.world);
        excess_measure(&work.engine, i % 2 ? 1 : 3, 30, &work.random, found);
        end_world(&work);
    }
    for (answer_kind kind = 0; kind < ANSWER_KINDS; kind++)
        if (found[kind].count == 0 || excess_mean(&found[kind]) > 0.03)
            fail_msg("%s: a mean excess of %f", answer_name(kind), excess_mean(&found[kind]));
    free(found);
}

static void an_edit_builds_only_the_tables_that_it_changes(NO_STATE)
{
    trial work = {0};
    begin_world(&work, 0, 512, 256);
    rig_show(&work.engine, work.world);
    yard_nav_data *before = work.engine.nav;
    work.engine.nav = NULL;
    edit_world(&work.world, &(yard_change){{.rect = {10, 10, 3, 3}}, .action = YARD_PAINT}, 1);
    rig_show(&work.engine, work.world);
    const yard_link_graph *graph = work.engine.nav->link_graph;
    assert_true(graph->clusters.count > 3);
    assert_int_equal(graph->clusters.count, before->link_graph->clusters.count);
    for (size_t i = 1; i < graph->clusters.count; i++)
        assert_ptr_equal(graph->clusters.items[i].table,
                         before->link_graph->clusters.items[i].table);
    yard_nav_close(before);
    end_world(&work);
}

static void check_same_edges(const yard_link_edges *edges, const yard_link_edges *expected)
{
    assert_int_equal(edges->count, expected->count);
    assert_memory_equal(edges->items, expected->items, edges->count * sizeof *edges->items);
    assert_int_equal(edges->component_count, expected->component_count);
}

/* Edits split and join components, and block and free the links' ends. */
static void updated_edges_are_those_of_a_rebuild(NO_STATE)
{
    static const int seeds[] = {2, 3, 5, 8};
    size_t counts[2] = {0}; /* of versions that listed them again, and that shared them */
    trial work = {0};
    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        begin_world(&work, seeds[i], 170, 100);
        const yard_nav_spec spec = {.depth = YARD_NAV_GRID_ONLY};
        MUST(yard_nav_open(work.engine.cache, work.world, spec, &work.engine.nav));
        for (int version = 0; version < 100; version++) {
            yard_absolute_cell at = random_end(&work, version % 2 ? work.crowd : work.map.bounds);
            yard_absolute_cell size = rng_cell(&work.random, (yard_rect){1, 1, 5, 5});
            edit_world(&work.world,
                       &(yard_change){{.rect = {at.x, at.y, size.x, size.y}},
                                      rng_percent(&work.random, 50),
                                      .action = YARD_PAINT},
                       1);
            yard_nav_data *before = work.engine.nav;
            rig fresh = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
            MUST(yard_nav_open(fresh.cache, work.world, spec, &fresh.nav));
            MUST(yard_nav_open(work.engine.cache, work.world, spec, &work.engine.nav));
            const yard_link_edges *edges = &work.engine.nav->grid->link_edges;
            check_same_edges(edges, &fresh.nav->grid->link_edges);
            counts[edges->items == before->grid->link_edges.items] += before != work.engine.nav;
            yard_nav_close(before);
            rig_destroy(&fresh);
        }
        end_world(&work);
    }
    assert_true(counts[0] > 30 && counts[1] > 30);
}

enum { COMPONENTS = 150 };

static void check_order(const yard_link_edges *edges)
{
    for (uint32_t i = 1; i < edges->count; i++) {
        const yard_link_edge *edge = &edges->items[i];
        int order = yard_cell_compare(edge[-1].from, edge->from);
        assert_true(order < 0 || (order == 0 && edge[-1].cost < edge->cost));
        order = yard_cell_compare(edges->items[edges->by_end[i - 1]].to,
                                  edges->items[edges->by_end[i]].to);
        assert_true(order < 0 || (order == 0 && edges->by_end[i - 1] < edges->by_end[i]));
    }
}

static uint64_t component_name(int number)
{
    return (uint64_t)(1 + number % 7 * 9000) << 32 | (uint32_t)(number / 7 * 777);
}

static void edges_are_sorted_and_reach_what_a_closure_does(NO_STATE)
{
    for (uint32_t count = 1; count < 500; count += 1 + count / 3) {
        rng random = {count};
        bool leads[COMPONENTS][COMPONENTS] = {{false}};
        yard_link_edges edges = {0};
        assert_true(yard_link_edges_reserve(&edges, count));
        for (; edges.count < count; edges.count++) {
            int from = rng_between(&random, 0, COMPONENTS - 1);
            int to = rng_between(&random, 0, COMPONENTS - 1);
            leads[from][to] = true;
            edges.items[edges.count] = (yard_link_edge){{from * 53, from % 9 * 701},
                                                        {to % 40, to / 40},
                                                        component_name(from),
                                                        component_name(to),
                                                        .cost = edges.count};
        }
        assert_true(yard_link_edges_index(&edges, (yard_stop){0}));
        check_order(&edges);
        for (int via = 0; via < COMPONENTS; via++) {
            leads[via][via] = true;
            for (int from = 0; from < COMPONENTS; from++)
                for (int to = 0; leads[from][via] && to < COMPONENTS; to++)
                    leads[from][to] |= leads[via][to];
        }
        for (int i = 0; i < COMPONENTS * COMPONENTS; i++) {
            int a = i / COMPONENTS;
            int b = i % COMPONENTS;
            assert_int_equal(yard_link_edges_join(&edges, component_name(a), component_name(b)),
                             leads[a][b]);
            assert_int_equal(yard_link_edges_circuit(&edges, component_name(a)) ==
                                 yard_link_edges_circuit(&edges, component_name(b)),
                             leads[a][b] && leads[b][a]);
        }
        yard_link_edges_clear(&edges);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(costs_are_those_of_all_pairs_and_of_a_rebuild),
        cmocka_unit_test(answers_are_near_those_of_the_cells),
        cmocka_unit_test(an_edit_builds_only_the_tables_that_it_changes),
        cmocka_unit_test(updated_edges_are_those_of_a_rebuild),
        cmocka_unit_test(edges_are_sorted_and_reach_what_a_closure_does),
    };
    narrow_for_thread_sanitizer();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
