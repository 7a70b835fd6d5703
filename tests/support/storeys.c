#include "tests/support/storeys.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "maps/base/heap.h"
#include "maps/cache/nav_data_internal.h"
#include "maps/query/path/matrix.h"
#include "tests/support/must.h"

enum { WIDEST_STAIR = 40 };

yard_absolute_cell storeys_cell(const storey_plan *plan, yard_rect area, rng *random)
{
    const yard_rect bounds = plan->bounds;
    yard_absolute_cell cell = rng_cell(random, yard_rect_overlap(area, bounds));
    if (rng_percent(random, 25))
        cell.x -= (cell.x - bounds.x) % YARD_TILE + rng_between(random, 0, 1);
    if (rng_percent(random, 25))
        cell.y -= (cell.y - bounds.y) % YARD_TILE + rng_between(random, 0, 1);
    return (yard_absolute_cell){yard_max(cell.x, bounds.x), yard_max(cell.y, bounds.y),
                                rng_between(random, 0, plan->floors - 1)};
}

static int32_t other_floor(const storey_plan *plan, int32_t floor, rng *random)
{
    const int32_t climb = rng_percent(random, 80) ? 1 : rng_between(random, 1, plan->floors - 1);
    return (floor + climb) % plan->floors;
}

/* False if it conflicts with another. */
static bool place_ramp(yard_snapshot **world, int number, const yard_absolute_cell *cells,
                       size_t count)
{
    char name[16];
    snprintf(name, sizeof name, "ramp%d", number);
    const yard_feature ramp = {.name = name, .traits = {.kind = YARD_FENCE, .fence.is_ramp = 1}};
    const yard_change change = {{YARD_SHAPE_CELLS, .points = cells, .point_count = count},
                                .action = YARD_PLACE,
                                .feature = &ramp};
    yard_snapshot *edited;
    const yard_status status = yard_snapshot_edit(*world, &change, 1, &edited, NULL);
    if (status == YARD_ERR_INVALID)
        return false;
    MUST(status);
    yard_snapshot_release(*world);
    *world = edited;
    return true;
}

static void add_edge(yard_absolute_cell ends[2], yard_absolute_cell from, bool is_east,
                     int32_t floor)
{
    ends[0] = from;
    ends[1] = (yard_absolute_cell){from.x + is_east, from.y + !is_east, floor};
}

void storeys_place_stair(yard_snapshot **world, const storey_plan *plan, int number, rng *random)
{
    const yard_absolute_cell first = storeys_cell(plan, plan->bounds, random);
    const int32_t floors[2] = {first.floor, other_floor(plan, first.floor, random)};
    const int32_t width = rng_between(random, 1, rng_percent(random, 75) ? 8 : WIDEST_STAIR);
    const bool is_east = rng_percent(random, 50);
    const bool slants = rng_percent(random, 25);
    yard_absolute_cell cells[4 * WIDEST_STAIR];
    size_t count = 0;
    yard_absolute_cell at = first;
    for (int32_t i = 0; i < width; i++, count += 2) {
        add_edge(cells + count, at, is_east, floors[1]);
        if (slants)
            add_edge(cells + (count += 2), at, !is_east, floors[1]);
        at.x += is_east ? -slants : 1;
        at.y += is_east ? 1 : -slants;
    }
    if (!place_ramp(world, number, cells, count) || !land_is_uniform(plan->kind))
        return;
    const yard_rect landing =
        yard_rect_grown(yard_rect_of(yard_coordinates(first)), rng_between(random, 1, 4));
    for (int end = 0; end < 2; end++)
        edit_world(world, &(yard_change){{.rect = landing}, 1, .floor = floors[end]}, 1);
}

yard_snapshot *storeys_create(storey_plan plan, rng *random)
{
    const size_t area = yard_rect_area(plan.bounds);
    uint8_t *terrain = must_allocate(area, (size_t)plan.floors);
    for (size_t floor = 0; floor < (size_t)plan.floors; floor++) {
        grid map = simulated_map(plan.kind, plan.bounds, random);
        memcpy(terrain + floor * area, map.terrain, area);
        grid_destroy(&map);
    }
    yard_snapshot *world;
    MUST(yard_snapshot_create(
        (yard_world_spec){plan.bounds, plan.layout, terrain, .floors = plan.floors}, &world));
    free(terrain);
    for (int i = 0; i < plan.stairs; i++)
        storeys_place_stair(&world, &plan, i, random);
    const yard_rect crowded =
        yard_rect_grown(yard_rect_of(yard_coordinates(rng_cell(random, plan.bounds))), YARD_TILE);
    for (int i = 0; i < plan.scattered; i++) {
        const yard_absolute_cell from = storeys_cell(&plan, crowded, random);
        const bool is_east = rng_percent(random, 50);
        yard_absolute_cell ends[2];
        add_edge(ends, from, is_east, other_floor(&plan, from.floor, random));
        place_ramp(&world, plan.stairs + i, ends, 2);
    }
    return world;
}

/* `direction` is a change in [x, y]. Infinite if the step is not allowed. */
static double step_cost(const yard_nav_grid *nav, yard_cell from, unsigned direction)
{
    const double sum = yard_step_cost_sum(nav, from, direction);
    if (sum == 0)
        return INFINITY;
    if (yard_nav_charges_entry(nav))
        return yard_nav_cost(nav, yard_nav_neighbour(nav, from, direction));
    return sum / 2 * (yard_is_diagonal(direction) && !yard_nav_is_hex(nav) ? M_SQRT2 : 1);
}

typedef struct {
    const yard_nav_grid *nav;
    double *costs;
    yard_heap queue;
} flood;

static uint64_t key_of(double cost)
{
    return (uint64_t)(cost * 1e6);
}

static void offer(flood *work, yard_cell cell, double cost)
{
    const size_t index = yard_rect_index(yard_nav_cells(work->nav), cell);
    if (cost >= work->costs[index] - 1e-5)
        return;
    work->costs[index] = cost;
    if (!yard_heap_push(&work->queue, (yard_heap_item){key_of(cost), index}))
        die("out of memory");
}

double *storeys_shortest(const yard_nav_grid *nav, const yard_absolute_cell *goals, size_t count)
{
    const size_t area = yard_rect_area(yard_nav_cells(nav));
    const size_t width = (size_t)nav->bounds.width;
    flood work = {nav, .costs = must_allocate(area, sizeof *work.costs)};
    for (size_t i = 0; i < area; i++)
        work.costs[i] = INFINITY;
    for (size_t i = 0; i < count; i++)
        offer(&work, yard_nav_local(nav, goals[i]), 0);
    while (work.queue.count > 0) {
        const yard_heap_item next = yard_heap_pop(&work.queue);
        const double cost = work.costs[next.tie];
        if (key_of(cost) != next.key)
            continue;
        const yard_cell at = {(int32_t)(next.tie % width), (int32_t)(next.tie / width)};
        for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
            const yard_cell from = yard_nav_neighbour(nav, at, direction);
            if (yard_step_cost_sum(nav, at, direction))
                offer(&work, from, cost + step_cost(nav, from, yard_opposite(direction)));
        }
        const yard_link_edge_span arriving = yard_link_edges_to(&nav->link_edges, at);
        for (uint32_t i = arriving.first; i < arriving.end; i++) {
            const yard_link_edge *edge = &nav->link_edges.items[nav->link_edges.by_end[i]];
            offer(&work, edge->from, cost + edge->cost);
        }
    }
    free(work.queue.items);
    return work.costs;
}

/* `link` is the name of one that the leg takes, or NULL. */
static double leg_cost(const yard_nav_grid *nav, yard_cell from, yard_cell to, const char *link)
{
    for (unsigned direction = 0; !link && direction < YARD_DIRECTIONS; direction++)
        if (yard_cell_equal(yard_nav_neighbour(nav, from, direction), to))
            return step_cost(nav, from, direction);
    const yard_link_edge_span leaving = yard_link_edges_from(&nav->link_edges, from);
    for (uint32_t i = leaving.first; link && i < leaving.end; i++) {
        const yard_link_edge *edge = &nav->link_edges.items[i];
        if (strcmp(edge->name, link) == 0 && yard_cell_equal(edge->to, to))
            return edge->cost;
    }
    return INFINITY;
}

double storeys_walk(const yard_nav_grid *nav, const yard_path *path)
{
    double cost = 0;
    for (size_t i = 0, link = 0; i + 1 < path->point_count; i++) {
        const bool is_link = link < path->link_count && path->links[link].at == i;
        cost += leg_cost(nav, yard_nav_local(nav, path->points[i]),
                         yard_nav_local(nav, path->points[i + 1]),
                         is_link ? path->links[link++].name : NULL);
    }
    return cost;
}

static void record(excess *found, double cost, double shortest)
{
    if (!(cost >= shortest * (1 - 1e-5) && isfinite(cost)))
        die("a cost of %f, where the shortest is %f", cost, shortest);
    excess_add(found, fmax(0, cost / shortest - 1));
}

static void measure_trip(rig *engine, yard_absolute_cell from, yard_absolute_cell to,
                         double shortest, excess found[ANSWER_KINDS])
{
    yard_path_query query = {from, {.to = to}, .output = YARD_OUTPUT_CELLS};
    const yard_path path = rig_path(engine, query);
    record(&found[ANSWER_PATH], storeys_walk(engine->nav->grid, &path), shortest);
    /* With a margin, the other two are the cost of that path without the margin's charge. */
    if (yard_nav_has_wall_margin(engine->nav->grid))
        return;
    query.output = YARD_OUTPUT_COST;
    record(&found[ANSWER_COST], rig_path(engine, query).cost, shortest);
    yard_targets *targets;
    double cost;
    MUST(yard_targets_create(engine->nav, engine->searcher, YARD_MODE_FAST, false, &to, 1,
                             &targets));
    MUST(yard_targets_measure(targets, engine->searcher, from, &cost));
    yard_targets_destroy(targets);
    record(&found[ANSWER_MATRIX], cost, shortest);
}

/* Half of the time it is at a ramp, if one turns up. */
static yard_cell draw_goal(const yard_nav_grid *nav, rng *random)
{
    for (int tries = rng_percent(random, 50) ? 1000000 : 0;; tries--) {
        const yard_cell cell = yard_coordinates(rng_cell(random, yard_nav_cells(nav)));
        if (!yard_nav_cost(nav, cell))
            continue;
        if (tries <= 0 || yard_nav_tile_at(nav, yard_tile_of(cell))->ramps)
            return cell;
    }
}

void storeys_measure(rig *engine, int trips, rng *random, excess found[ANSWER_KINDS])
{
    static const int32_t reaches[] = {40, 200, YARD_MAX_SIDE};
    const yard_nav_grid *nav = engine->nav->grid;
    const yard_cell end = draw_goal(nav, random);
    const yard_absolute_cell goal = yard_nav_absolute(nav, end);
    const storey_plan plan = {.bounds = nav->bounds, .floors = nav->floors.count};
    double *shortest = storeys_shortest(nav, &goal, 1);
    for (int trip = 0, tries = 0; trip < trips && tries < 1000 * trips; tries++) {
        const int32_t reach = reaches[trip % 3];
        const yard_absolute_cell from = storeys_cell(
            &plan, yard_rect_grown(yard_rect_of(yard_coordinates(goal)), reach), random);
        const double cost = storeys_cost_at(nav, shortest, from);
        if (cost == 0 || cost > (double)reach * nav->component_tree->highest_cost)
            continue;
        measure_trip(engine, from, goal, cost, found);
        trip++;
    }
    free(shortest);
}
