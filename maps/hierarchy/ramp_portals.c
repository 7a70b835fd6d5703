#include "maps/hierarchy/ramp_portals.h"

#include <stdlib.h>

#include "maps/base/meter.h"

enum {
    RUN_REACH = 4,   /* no step of a run is further than this from a preferred one */
    UNRATIONED = 16, /* with so few preferred steps, all are taken */
    ENOUGH = 32,     /* past this many, none is added only to shorten a detour */
    ROUND_APART = 5, /* cells between the steps that are added without measuring again */
    STEP_NS = 300,
    SWEEP_NS = 50000,
};

#define UNREACHED UINT16_MAX

/* One for each of the lower tile's ramp steps. */
typedef struct {
    uint32_t units; /* 0 if it is not between these floors */
    uint32_t detour;
    uint16_t hops; /* along its run, from the nearest preferred step */
    bool is_preferred, is_chosen;
    uint32_t below[YARD_LANES]; /* on the lower floor, to each step that is being measured */
} candidate;

typedef struct {
    const yard_floor_pair *pair;
    const yard_ramp_step *steps;
    uint32_t count;
    candidate *candidates;
    uint16_t *run, *queue; /* each has room for every step */
    uint32_t chosen_count;
    uint16_t chosen[YARD_MAX_RAMP_ENDS + 1];
} chooser;

static int end_of(yard_ramp_step step)
{
    return step.cell_index + yard_cell_index_offset(step.direction);
}

uint32_t yard_ramp_step_units(const yard_floor_pair *pair, yard_ramp_step step)
{
    if (!step.is_allowed || step.climb != pair->climb || !pair->upper->cost[end_of(step)])
        return 0;
    return yard_step_units(yard_table_units(pair->lower->is_hex), step.direction,
                           (uint32_t)pair->lower->cost[step.cell_index] +
                               pair->upper->cost[end_of(step)]);
}

static bool is_beside(const yard_nav_tile *tile, int index, int other)
{
    for (unsigned moves = tile->moves[index]; moves; moves &= moves - 1)
        if (index + yard_cell_index_offset((unsigned)__builtin_ctz(moves)) == other)
            return true;
    return index == other;
}

/* Queues those steps from a cell index that are beside `from`, if that lowers their hops. */
static uint32_t spread_to(const chooser *work, uint16_t from, int index, uint16_t *queue)
{
    const yard_tile_ramps *ramps = work->pair->lower->ramps;
    const uint16_t hops = work->candidates[from].hops + 1;
    uint32_t count = 0;
    for (uint16_t i = ramps->first[index]; i < work->count && work->steps[i].cell_index == index;
         i++) {
        candidate *next = &work->candidates[i];
        if (next->units && hops < next->hops &&
            is_beside(work->pair->upper, end_of(work->steps[from]), end_of(work->steps[i]))) {
            next->hops = hops;
            queue[count++] = i;
        }
    }
    return count;
}

/* Breadth-first search along a run. Returns how many steps it lowered, which `queue` then lists. */
static uint32_t spread(const chooser *work, uint16_t source, uint16_t *queue)
{
    work->candidates[source].hops = 0;
    queue[0] = source;
    uint32_t count = 1;
    for (uint32_t next = 0; next < count; next++) {
        const int index = work->steps[queue[next]].cell_index;
        count += spread_to(work, queue[next], index, queue + count);
        for (unsigned moves = work->pair->lower->moves[index]; moves; moves &= moves - 1)
            count += spread_to(work, queue[next],
                               index + yard_cell_index_offset((unsigned)__builtin_ctz(moves)),
                               queue + count);
    }
    return count;
}

/* Of equally far steps the cheapest, which on squares is a straight one. */
static uint16_t farthest_in_run(const chooser *work, uint32_t length)
{
    uint16_t best = work->run[0];
    for (uint32_t i = 1; i < length; i++) {
        const candidate *own = &work->candidates[work->run[i]];
        const candidate *rival = &work->candidates[best];
        if (own->hops != rival->hops ? own->hops > rival->hops : own->units < rival->units)
            best = work->run[i];
    }
    return best;
}

/* Farthest-point sampling of the run that has this step. Returns how many it prefers. */
static uint32_t prefer_in_run(const chooser *work, uint16_t member)
{
    const uint32_t length = spread(work, member, work->run);
    uint16_t next = farthest_in_run(work, length);
    for (uint32_t i = 0; i < length; i++)
        work->candidates[work->run[i]].hops = UNREACHED;
    uint32_t count = 0;
    do {
        work->candidates[next].is_preferred = true;
        spread(work, next, work->queue);
        next = farthest_in_run(work, length);
    } while (work->candidates[next].hops > (++count == 1 ? 0 : RUN_REACH));
    return count;
}

static void choose(chooser *work, uint32_t step)
{
    work->candidates[step].is_chosen = true;
    work->chosen[work->chosen_count++] = (uint16_t)step;
}

static bool join_the_same(const yard_floor_pair *pair, yard_ramp_step a, yard_ramp_step b)
{
    return pair->lower->local_component[a.cell_index] ==
               pair->lower->local_component[b.cell_index] &&
           pair->upper->local_component[end_of(a)] == pair->upper->local_component[end_of(b)];
}

/* A run joins only two local components, so its preferred steps will do. */
static void choose_required(chooser *work)
{
    for (uint32_t i = 0; i < work->count && work->chosen_count <= YARD_MAX_RAMP_ENDS; i++) {
        bool is_needed = work->candidates[i].is_preferred;
        for (uint32_t k = 0; is_needed && k < work->chosen_count; k++)
            is_needed = !join_the_same(work->pair, work->steps[i], work->steps[work->chosen[k]]);
        if (is_needed)
            choose(work, i);
    }
}

/* Lowers the detours by the ways through some of the chosen steps, one in each lane. */
static void measure(const chooser *work, const yard_kernels *kernels, yard_tile_sweep *sweep,
                    const uint16_t *chosen, uint32_t lanes)
{
    for (int is_upper = 0; is_upper < 2; is_upper++) {
        yard_tile_sweep_load(sweep, is_upper ? work->pair->upper : work->pair->lower);
        yard_tile_sweep_clear(sweep);
        for (uint32_t lane = 0; lane < lanes; lane++) {
            const yard_ramp_step step = work->steps[chosen[lane]];
            yard_tile_sweep_at(sweep, is_upper ? end_of(step) : step.cell_index)[lane] = 0;
        }
        yard_tile_sweep_run(sweep, kernels, false);
        for (uint32_t i = 0; i < work->count; i++) {
            candidate *own = &work->candidates[i];
            for (uint32_t lane = 0; own->units && lane < lanes; lane++) {
                const int index = is_upper ? end_of(work->steps[i]) : work->steps[i].cell_index;
                const uint32_t walk = yard_label_distance(yard_tile_sweep_at(sweep, index)[lane]);
                const int64_t detour = (int64_t)own->below[lane] + walk +
                                       work->candidates[chosen[lane]].units - own->units;
                if (!is_upper)
                    own->below[lane] = walk;
                else if (detour < own->detour)
                    own->detour = detour < 0 ? 0 : (uint32_t)detour;
            }
        }
    }
}

static bool is_apart_from(const chooser *work, uint32_t step, uint32_t first_chosen)
{
    const yard_cell own = yard_cell_at_index((yard_cell){0, 0}, work->steps[step].cell_index);
    for (uint32_t i = first_chosen; i < work->chosen_count; i++) {
        const yard_cell other =
            yard_cell_at_index((yard_cell){0, 0}, work->steps[work->chosen[i]].cell_index);
        if (abs(own.x - other.x) < ROUND_APART && abs(own.y - other.y) < ROUND_APART)
            return false;
    }
    return true;
}

/* Adds the steps with the longest detours over `bound`, as many as one sweep can measure. */
static void add_round(chooser *work, uint32_t bound)
{
    const uint32_t first = work->chosen_count;
    while (work->chosen_count < yard_lesser(first + YARD_LANES, ENOUGH)) {
        uint32_t worst = work->count;
        for (uint32_t i = 0, longest = bound; i < work->count; i++)
            if (work->candidates[i].detour > longest && is_apart_from(work, i, first)) {
                longest = work->candidates[i].detour;
                worst = i;
            }
        if (worst == work->count)
            return;
        choose(work, worst);
    }
}

static void bound_detours(chooser *work, const yard_kernels *kernels, yard_tile_sweep *sweep,
                          yard_stop stop)
{
    const yard_surroundings *around = &work->pair->around;
    uint32_t long_trip = 0;
    for (int ring = 0; ring < YARD_NEAR_TILES; ring++)
        long_trip += (uint32_t)around->rates[ring] * YARD_TILE * YARD_STRAIGHT_UNITS;
    for (uint32_t measured = 0; measured < work->chosen_count && work->chosen_count < ENOUGH;) {
        const uint32_t lanes = yard_lesser(work->chosen_count - measured, YARD_LANES);
        measure(work, kernels, sweep, work->chosen + measured, lanes);
        yard_meter_only(stop, 2 * SWEEP_NS + (size_t)work->count * STEP_NS);
        measured += lanes;
        /* Half of a border's share, since stairs cross several ramps within one tile's width. */
        if (measured == work->chosen_count)
            add_round(work, long_trip / around->share / 2);
    }
}

static bool is_even(const yard_floor_pair *pair)
{
    const uint16_t cheapest = pair->around.rates[YARD_NEAR_TILES - 1];
    return pair->lower->cheapest == cheapest && pair->lower->highest_cost == cheapest &&
           pair->upper->cheapest == cheapest && pair->upper->highest_cost == cheapest;
}

/* Returns how many are required. */
static uint32_t choose_all(chooser *work, const yard_kernels *kernels, yard_tile_sweep *sweep,
                           yard_stop stop)
{
    for (uint32_t i = 0; i < work->count; i++) {
        const uint32_t units = yard_ramp_step_units(work->pair, work->steps[i]);
        work->candidates[i] = (candidate){units, units ? YARD_FAR : 0, .hops = UNREACHED};
    }
    uint32_t preferred = 0;
    for (uint32_t i = 0; i < work->count; i++)
        if (work->candidates[i].units && work->candidates[i].hops == UNREACHED)
            preferred += prefer_in_run(work, (uint16_t)i);
    yard_meter_only(stop, (size_t)work->count * STEP_NS);
    choose_required(work);
    const uint32_t required = work->chosen_count;
    for (uint32_t i = 0; preferred <= UNRATIONED && i < work->count; i++)
        if (work->candidates[i].is_preferred && !work->candidates[i].is_chosen)
            choose(work, i);
    if (preferred > UNRATIONED || !is_even(work->pair))
        bound_detours(work, kernels, sweep, stop);
    return required;
}

const yard_ramp_portals *yard_ramp_portals_derive(yard_interner *interner,
                                                  const yard_kernels *kernels,
                                                  const yard_floor_pair *pair,
                                                  yard_tile_sweep *sweep, yard_stop stop)
{
    yard_hash key =
        yard_hash_join(yard_interned_name(pair->lower), yard_interned_name(pair->upper));
    key = yard_hash_extend(key, &pair->climb, sizeof pair->climb);
    key = yard_interned_key(YARD_INTERNED_RAMP_PORTALS,
                            yard_hash_extend(key, &pair->around, sizeof pair->around));
    const yard_ramp_portals *known = yard_interned_find(interner, key);
    if (known)
        return known;
    const yard_tile_ramps *ramps = pair->lower->ramps;
    chooser work = {pair, ramps->steps, ramps->count,
                    .candidates = calloc(ramps->count, sizeof *work.candidates),
                    .run = calloc(ramps->count, 2 * sizeof *work.run)};
    yard_ramp_portals *portals = NULL;
    if (work.candidates && work.run) {
        work.queue = work.run + work.count;
        const uint32_t required = choose_all(&work, kernels, sweep, stop);
        portals = yard_interned_allocate(key, sizeof *portals +
                                                  work.chosen_count * sizeof *portals->steps);
        if (portals)
            *portals = (yard_ramp_portals){portals->interned, required, work.chosen_count};
        for (uint32_t i = 0; portals && i < work.chosen_count; i++)
            portals->steps[i] = work.steps[work.chosen[i]];
    }
    free(work.candidates);
    free(work.run);
    return portals ? yard_interned_publish(interner, portals) : NULL;
}
