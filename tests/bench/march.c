/* 200 simulated units cross a map in formation, and then each by its own shortest path. */
#include <stdlib.h>

#include "maps/crowd/formation/formation.h"
#include "maps/crowd/formation/formation_internal.h"
#include "maps/query/probes/probes.h"
#include "tests/bench/bench.h"
#include "tests/support/rig.h"

enum { UNITS = 200, LARGEST = 3, MARCHES = 20, CAMP_RADIUS = 30, TICKS_PER_SECOND = 20 };

static const struct {
    size_t count;
    yard_formation_unit unit;
} kinds[] = {{10, {.size = 3, .role = 0, .speed = 3}},
             {40, {.size = 2, .role = 0, .speed = 4}},
             {100, {.size = 1, .role = 1, .speed = 6}},
             {50, {.size = 1, .role = 2, .speed = 5}}};

typedef struct {
    const grid *map;
    yard_snapshot *world;
    rig engine;
    yard_nav_data *navs[LARGEST + 1];
    yard_formation_unit units[UNITS];
    yard_formation formation;
    yard_point at[UNITS];
} army;

/* Sums over the marches. Spread is the root mean square distance from the units' middle. */
typedef struct {
    double spread, peak_spread, peak_length, overlapping, seconds;
} figures;

typedef struct {
    figures march;
    size_t samples;
} tally;

static bool overlap(const army *all, size_t a, size_t b)
{
    double apart = (all->units[a].size + all->units[b].size) / 2.0 - 1e-6;
    return fabs(all->at[a].x - all->at[b].x) < apart && fabs(all->at[a].y - all->at[b].y) < apart;
}

/* False if the ground there is too tight. */
static bool make_camp(army *all, yard_absolute_cell middle, rng *random)
{
    yard_range_cell *cells;
    size_t count;
    if (yard_range_find(all->navs[LARGEST], all->engine.searcher, middle, CAMP_RADIUS, &cells,
                        &count) != YARD_OK)
        return false;
    size_t unit = 0;
    for (size_t kind = 0, end = 0; kind < COUNT_OF(kinds); kind++) {
        end += kinds[kind].count;
        for (int tries = 0; unit < end && tries < 10 * UNITS; tries++) {
            all->units[unit] = kinds[kind].unit;
            all->units[unit].at = cells[rng_between(random, 0, (int32_t)count - 1)].cell;
            all->at[unit] =
                yard_body_centre(yard_coordinates(all->units[unit].at), all->units[unit].size);
            size_t other = 0;
            while (other < unit && !overlap(all, unit, other))
                other++;
            unit += other == unit;
        }
        if (unit < end)
            break;
    }
    free(cells);
    return unit == UNITS;
}

static void sample(const army *all, tally *sum)
{
    yard_point middle = {0, 0};
    for (size_t i = 0; i < UNITS; i++)
        middle = yard_point_plus(middle, all->at[i], 1.0 / UNITS);
    double squares = 0;
    for (size_t i = 0; i < UNITS; i++) {
        bool overlaps = false;
        for (size_t j = 0; j < UNITS; j++) {
            overlaps |= j != i && overlap(all, i, j);
            sum->march.peak_length =
                fmax(sum->march.peak_length, yard_distance(all->at[i], all->at[j]));
        }
        sum->march.overlapping += overlaps * 100.0 / UNITS;
        squares += pow(yard_distance(all->at[i], middle), 2) / UNITS;
    }
    sum->march.spread += sqrt(squares);
    sum->march.peak_spread = fmax(sum->march.peak_spread, sqrt(squares));
    sum->samples++;
}

static void add_march(figures *total, const tally *sum)
{
    total->spread += sum->march.spread / (double)sum->samples;
    total->overlapping += sum->march.overlapping / (double)sum->samples;
    total->peak_spread += sum->march.peak_spread;
    total->peak_length += sum->march.peak_length;
    total->seconds += (double)sum->samples - 1;
}

static void step_to(army *all, size_t index, yard_point next)
{
    const yard_formation_unit *unit = &all->units[index];
    if (yard_distance(all->at[index], next) > unit->speed / TICKS_PER_SECOND)
        die("a unit went too fast");
    yard_absolute_cell cell = yard_absolute_cell_under(yard_body_anchor(next, unit->size));
    for (int32_t i = 0; i < unit->size * unit->size; i++)
        if (!grid_at(all->map,
                     (yard_absolute_cell){cell.x + i % unit->size, cell.y + i / unit->size}))
            die("a unit entered a wall");
    all->at[index] = next;
}

static yard_point slot_centre(const army *all, size_t unit)
{
    return yard_body_centre(yard_coordinates(all->formation.orders[unit].slot),
                            all->units[unit].size);
}

static void march_in_formation(army *all, figures *total)
{
    const yard_formation *formation = &all->formation;
    double end = ceil(formation->timetable[formation->time_count - 1].seconds);
    tally sum = {0};
    for (int tick = 0; tick <= end * TICKS_PER_SECOND; tick++) {
        double distance = yard_formation_distance(formation, (double)tick / TICKS_PER_SECOND);
        for (size_t i = 0; i < UNITS; i++)
            step_to(all, i, yard_formation_position(formation, i, distance));
        if (tick % TICKS_PER_SECOND == 0)
            sample(all, &sum);
    }
    for (size_t i = 0; i < UNITS; i++)
        if (yard_distance(all->at[i], slot_centre(all, i)) > 1e-6)
            die("a unit missed its slot");
    add_march(total, &sum);
}

/* Where the unit is at each second. The caller frees it. */
static yard_point *walk_alone(army *all, size_t index, size_t *count)
{
    const yard_formation_unit *unit = &all->units[index];
    const yard_path_query query = {
        .from = unit->at, .goal.to = all->formation.orders[index].slot, .mode = YARD_MODE_EXACT};
    yard_path path;
    MUST(yard_path_find(all->navs[unit->size], all->engine.searcher, &query, &path));
    yard_point *points = must_allocate((size_t)(path.cost / unit->speed) + 3, sizeof *points);
    double along = 0;
    *count = 0;
    for (size_t i = 1; i < path.point_count; i++) {
        yard_point from = yard_body_centre(yard_coordinates(path.points[i - 1]), unit->size);
        yard_point leg =
            yard_point_minus(yard_body_centre(yard_coordinates(path.points[i]), unit->size), from);
        while (along < yard_length(leg)) {
            points[(*count)++] = yard_point_plus(from, yard_unit(leg), along);
            along += unit->speed;
        }
        along -= yard_length(leg);
    }
    points[(*count)++] = slot_centre(all, index);
    return points;
}

static void follow_plainly(army *all, figures *total)
{
    yard_point *walks[UNITS];
    size_t counts[UNITS];
    size_t longest = 0;
    for (size_t i = 0; i < UNITS; i++) {
        walks[i] = walk_alone(all, i, &counts[i]);
        longest = counts[i] > longest ? counts[i] : longest;
    }
    tally sum = {0};
    for (size_t second = 0; second < longest; second++) {
        for (size_t i = 0; i < UNITS; i++)
            all->at[i] = walks[i][second < counts[i] ? second : counts[i] - 1];
        sample(all, &sum);
    }
    for (size_t i = 0; i < UNITS; i++)
        free(walks[i]);
    add_march(total, &sum);
}

static bool parts(yard_point from, yard_point to, yard_point a, yard_point b)
{
    yard_point line = yard_point_minus(to, from);
    return yard_cross(line, yard_point_minus(a, from)) *
               yard_cross(line, yard_point_minus(b, from)) <
           0;
}

/* Adds the pairs of straight lines to `to` that cross: within a kind, and among all. */
static void count_crossings(const army *all, const yard_point *to, double counts[2])
{
    for (size_t i = 0; i < UNITS; i++) {
        yard_point from = yard_body_centre(yard_coordinates(all->units[i].at), all->units[i].size);
        for (size_t j = 0; j < i; j++) {
            yard_point other =
                yard_body_centre(yard_coordinates(all->units[j].at), all->units[j].size);
            bool cross = parts(from, to[i], other, to[j]) && parts(other, to[j], from, to[i]);
            counts[0] += cross && all->units[i].size == all->units[j].size &&
                         all->units[i].role == all->units[j].role;
            counts[1] += cross;
        }
    }
}

static int reading_order(const void *first, const void *second)
{
    return yard_cell_compare(yard_cell_under(*(const yard_point *)first),
                             yard_cell_under(*(const yard_point *)second));
}

/* To where the units are once all are in their lanes, or in their slots if they take none. The
 * naive assignment deals each kind the same places in the order of the request. */
static void compare_crossings(const army *all, double counts[4])
{
    const yard_formation *formation = &all->formation;
    double formed = 0;
    for (const yard_formation_orders *orders = formation->orders;
         orders < formation->orders + UNITS; orders++)
        formed = fmax(formed, orders->stage_count
                                  ? yard_stage_due(&formation->stages[orders->first_stage], orders)
                                  : INFINITY);
    yard_point to[UNITS];
    for (size_t i = 0; i < UNITS; i++)
        to[i] = yard_formation_position(formation, i, formed);
    count_crossings(all, to, counts);
    for (size_t kind = 0, first = 0; kind < COUNT_OF(kinds); first += kinds[kind++].count)
        qsort(to + first, kinds[kind].count, sizeof *to, reading_order);
    count_crossings(all, to, counts + 2);
}

/* Returns the CPU time. */
static double plan(army *all, yard_absolute_cell to, yard_formation_shape shape)
{
    const yard_formation_request request = {.units = all->units,
                                            .unit_count = UNITS,
                                            .profile = &yard_default_profile,
                                            .to = to,
                                            .shape = shape,
                                            .gap = 1};
    yard_formation_clear(&all->formation);
    double began = cpu_now();
    MUST(yard_formation_plan(all->engine.cache, all->world, all->engine.searcher, &request,
                             &all->formation));
    double seconds = cpu_now() - began;
    for (size_t i = 0; i < UNITS; i++)
        if (all->formation.orders[i].status != YARD_ANSWER_OK)
            die("a unit got no slot");
    return seconds;
}

static army army_on(const grid *map)
{
    army all = {.map = map,
                .world = grid_to_snapshot(map),
                .engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES})};
    const yard_formation_request request = {.profile = &yard_default_profile};
    const yard_group group = {&request, all.engine.cache, all.world};
    for (int32_t size = 1; size <= LARGEST; size++)
        MUST(yard_group_open_nav(&group, size, 0, YARD_MODE_EXACT, &all.navs[size]));
    return all;
}

static void disband(army *all)
{
    for (int32_t size = 1; size <= LARGEST; size++)
        yard_nav_close(all->navs[size]);
    yard_formation_clear(&all->formation);
    yard_snapshot_release(all->world);
    rig_destroy(&all->engine);
}

static void print_figures(const char *name, const figures *total, double marches)
{
    printf("| %s | %.1f | %.1f | %.0f | %.0f | %.0f |\n", name, total->spread / marches,
           total->peak_spread / marches, total->peak_length / marches, total->overlapping / marches,
           total->seconds / marches);
}

static void print_crossings(const char *name, const double counts[4], double marches)
{
    printf("| %s | %.0f | %.0f | %.0f | %.0f |\n", name, counts[0] / marches, counts[2] / marches,
           counts[1] / marches, counts[3] / marches);
}

static void short_moves(void)
{
    grid field = grid_create((yard_rect){0, 0, 200, 200}, 1);
    army all = army_on(&field);
    rng random = {1};
    double counts[4] = {0};
    for (int i = 0; i < MARCHES; i++) {
        if (!make_camp(&all, (yard_absolute_cell){100, 100}, &random))
            die("the camp is too small");
        plan(&all, rng_cell(&random, (yard_rect){70, 70, 61, 61}), YARD_FORM_BOX);
        compare_crossings(&all, counts);
    }
    print_crossings("A short move on open ground", counts, MARCHES);
    disband(&all);
    grid_destroy(&field);
}

void bench_march(const char *path)
{
    char name[4096];
    snprintf(name, sizeof name, strstr(path, ".scen") ? "%s" : "%s.scen", path);
    scenario loaded = scenario_read(name);
    army all = army_on(&loaded.map);
    rng random = {1};
    figures together = {0};
    figures alone = {0};
    double crossings[4] = {0};
    double seconds[MARCHES];
    double length = 0;
    size_t count = 0;
    /* A scenario's longest queries are its last. */
    for (size_t i = loaded.step_count; i-- > 0 && count < MARCHES;) {
        const scenario_step *step = &loaded.steps[i];
        if (yard_nav_reach(all.navs[LARGEST], step->from,
                           (yard_absolute_cell){step->to.x - 1, step->to.y - 1}) != YARD_OK ||
            !make_camp(&all, step->from, &random))
            continue;
        seconds[count++] = plan(&all, step->to, YARD_FORM_BOX);
        length += step->length;
        march_in_formation(&all, &together);
        follow_plainly(&all, &alone);
        compare_crossings(&all, crossings);
    }
    if (count == 0)
        die("no query of the scenario has room for the army");
    printf("%s: %zu marches of %.0f cells. Planning takes %.0f ms.\n\n", loaded.name, count,
           length / (double)count, quantile(seconds, count, 0.5) * 1e3);
    puts("| | Mean spread | Peak spread | Farthest two | Overlapping, % | Seconds "
         "|\n|---|--:|--:|--:|--:|--:|");
    print_figures("In formation", &together, (double)count);
    print_figures("Plain following", &alone, (double)count);
    puts("\n| Crossings | Within a kind | Naive | Among all | Naive |\n|---|--:|--:|--:|--:|");
    print_crossings("Forming up", crossings, (double)count);
    short_moves();
    disband(&all);
    scenario_destroy(&loaded);
}
