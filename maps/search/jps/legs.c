#include "maps/search/jps/legs.h"

#include <stdlib.h>

enum {
    /* Work is counted in JPS+ nodes, so that every machine gives up at the same point. */
    SPARE_WORK = 2048,
    LARGEST_LEGS = 4, /* the work that is allowed beyond that, in units of the largest leg's */
    LEG_WORK = 8,     /* besides its nodes */
    EDGES_PER_WORK = 16,
    EDGE_NS = 20,
};

/* In place of a leg's start, for one that has been searched. */
#define SEARCHED UINT32_MAX

typedef struct {
    yard_leg_search *memory;
    yard_jump_search *jump_search;
    const yard_jump_table *jumps;
    const yard_nav_grid *nav;
    const yard_search_request *request;
    yard_run_path *leg;
    uint32_t own; /* stands for the start as a leg's start, and for the goal as its end */
    yard_cell goal;
    int64_t bound; /* no more expensive path is wanted */
    size_t work, largest_leg;
} planner;

typedef struct {
    yard_cell cell;
    uint64_t component;
    int64_t cost;
} leg_start;

void yard_leg_search_clear(yard_leg_search *search)
{
    free(search->ends.items);
    free(search->runs.items);
    free(search->open.items);
    yard_heuristic_clear(&search->heuristic);
    yard_cell_set_clear(&search->leg_goal);
    *search = (yard_leg_search){0};
}

static leg_start start_of(const planner *plan, uint32_t from)
{
    if (from == plan->own)
        return (leg_start){plan->request->from, yard_nav_component(plan->nav, plan->request->from),
                           0};
    const yard_link_edge *edge = &plan->nav->link_edges.items[from];
    return (leg_start){edge->to, edge->to_component,
                       plan->memory->ends.items[from].cost + yard_link_edge_fixed_cost(edge)};
}

static yard_cell cell_of(const planner *plan, uint32_t to)
{
    return to == plan->own ? plan->goal : plan->nav->link_edges.items[to].from;
}

static int64_t least_cost(const planner *plan, leg_start start, uint32_t to)
{
    return start.cost +
           yard_fixed_cost_floor(plan->nav, start.cell, yard_rect_of(cell_of(plan, to))).fixed;
}

static int64_t rest_of(const planner *plan, uint32_t to)
{
    yard_leg_end *end = &plan->memory->ends.items[to];
    if (end->rest < 0) {
        const yard_heuristic *heuristic = &plan->memory->heuristic;
        const yard_link_edge *edge = &plan->nav->link_edges.items[to];
        end->rest =
            yard_link_edge_fixed_cost(edge) +
            yard_heuristic_estimate(heuristic, plan->nav,
                                    (yard_heuristic_span){0, (uint32_t)heuristic->count}, edge->to);
    }
    return end->rest;
}

/* Of equals, the goal comes first, and a leg that has been searched. */
static bool queue(const planner *plan, uint32_t from, uint32_t to, int64_t cost)
{
    if (cost > plan->bound || cost + rest_of(plan, to) > plan->bound)
        return true;
    return yard_heap_push(
        &plan->memory->open,
        (yard_heap_item){(uint64_t)(cost + rest_of(plan, to)), ~((uint64_t)to << 32 | from)});
}

static bool queue_leg(const planner *plan, uint32_t from, leg_start start, uint32_t to)
{
    int64_t cost = least_cost(plan, start, to);
    return cost >= plan->memory->ends.items[to].cost || queue(plan, from, to, cost);
}

static bool queue_legs_from(planner *plan, uint32_t from)
{
    const yard_link_edge *edges = plan->nav->link_edges.items;
    const leg_start start = start_of(plan, from);
    const yard_cell before = from == plan->own ? start.cell : edges[from].from;
    for (uint32_t to = 0; to < plan->own; to++)
        if (edges[to].from_component == start.component && !yard_cell_equal(edges[to].to, before) &&
            !queue_leg(plan, from, start, to))
            return false;
    plan->work += 1 + plan->own / EDGES_PER_WORK;
    return yard_meter(plan->request->stop, (size_t)plan->own * EDGE_NS) &&
           (start.component != yard_nav_component(plan->nav, plan->goal) ||
            queue_leg(plan, from, start, plan->own));
}

/* Keeps the leg in hand as the best way to its end. */
static bool keep_leg(planner *plan, uint32_t from, uint32_t to, int64_t cost)
{
    yard_leg_search *memory = plan->memory;
    yard_leg_end *end = &memory->ends.items[to];
    end->parent = from;
    end->first_run = (uint32_t)memory->runs.count;
    end->run_count = (uint32_t)plan->leg->runs.count;
    for (size_t i = 0; i < plan->leg->runs.count; i++) {
        yard_run run = plan->leg->runs.items[i];
        cost += 2 * (int64_t)plan->nav->component_tree->cheapest * run.length *
                yard_fixed_cost_weight(false, run.direction);
        if (!YARD_PUSH(memory->runs, run))
            return false;
    }
    end->cost = cost;
    plan->bound = to == plan->own ? cost : plan->bound;
    return queue(plan, SEARCHED, to, cost);
}

static yard_status search_leg(planner *plan, uint32_t from, uint32_t to)
{
    yard_leg_search *memory = plan->memory;
    const leg_start start = start_of(plan, from);
    int64_t max = plan->bound - rest_of(plan, to);
    max = max < memory->ends.items[to].cost ? max : memory->ends.items[to].cost - 1;
    if (least_cost(plan, start, to) > max)
        return YARD_OK;
    if (!yard_cell_set_begin(&memory->leg_goal, plan->nav) ||
        !yard_cell_set_add(&memory->leg_goal, cell_of(plan, to)))
        return YARD_ERR_NOMEM;
    const yard_search_request leg = {start.cell,         &memory->leg_goal, false,
                                     {max - start.cost}, SIZE_MAX,          plan->request->stop};
    yard_status status = yard_jump_find(plan->jump_search, plan->jumps, &leg, plan->leg);
    size_t work = LEG_WORK + plan->jump_search->nodes.count;
    plan->work += work;
    plan->largest_leg = work > plan->largest_leg ? work : plan->largest_leg;
    if (status != YARD_OK)
        return status == YARD_OVER_BUDGET ? YARD_OK : status;
    return keep_leg(plan, from, to, start.cost) ? YARD_OK : YARD_ERR_NOMEM;
}

static yard_status trace_back(const planner *plan, yard_run_path *backwards)
{
    yard_run_path_clear(backwards);
    for (const yard_leg_end *end = &plan->memory->ends.items[plan->own];;
         end = &plan->memory->ends.items[end->parent]) {
        for (uint32_t i = end->first_run; i < end->first_run + end->run_count; i++)
            yard_run_path_add(backwards, plan->memory->runs.items[i].direction,
                              plan->memory->runs.items[i].length);
        if (end->parent == plan->own)
            return backwards->out_of_memory ? YARD_ERR_NOMEM : YARD_OK;
        yard_run_path_add(backwards, YARD_LINK_EDGE, (int32_t)end->parent);
    }
}

static bool begin(planner *plan)
{
    yard_leg_search *memory = plan->memory;
    const yard_heuristic_links links = {YARD_SOME_LINK_TARGETS, .start = plan->request->from};
    memory->runs.count = memory->open.count = 0;
    if (!YARD_RESERVE(memory->ends, (size_t)plan->own + 1))
        return false;
    for (uint32_t i = 0; i <= plan->own; i++)
        memory->ends.items[i] = (yard_leg_end){.cost = INT64_MAX, .rest = i < plan->own ? -1 : 0};
    return yard_heuristic_begin_box(&memory->heuristic, plan->nav, yard_rect_of(plan->goal), links,
                                    plan->request->stop) &&
           queue_legs_from(plan, plan->own);
}

yard_status yard_leg_find(yard_leg_search *search, yard_jump_search *jump_search,
                          const yard_jump_table *jumps, const yard_nav_grid *nav,
                          const yard_search_request *request, yard_run_path *backwards)
{
    planner plan = {search,
                    jump_search,
                    jumps,
                    nav,
                    request,
                    backwards,
                    nav->link_edges.count,
                    {request->goals->box.x, request->goals->box.y},
                    .bound = request->budget.fixed};
    if (!begin(&plan))
        return yard_failure(request->stop);
    while (search->open.count > 0) {
        const uint64_t leg = ~yard_heap_pop(&search->open).tie;
        const uint32_t from = (uint32_t)leg;
        const uint32_t to = (uint32_t)(leg >> 32);
        if (from == SEARCHED && to == plan.own)
            return trace_back(&plan, backwards);
        if (search->ends.items[to].is_closed)
            continue;
        if (plan.work > SPARE_WORK + LARGEST_LEGS * plan.largest_leg)
            return YARD_GAVE_UP;
        search->ends.items[to].is_closed = from == SEARCHED;
        yard_status status = from != SEARCHED             ? search_leg(&plan, from, to)
                             : queue_legs_from(&plan, to) ? YARD_OK
                                                          : yard_failure(request->stop);
        if (status != YARD_OK)
            return status;
    }
    return YARD_OVER_BUDGET;
}
