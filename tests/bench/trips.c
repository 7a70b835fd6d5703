#include "tests/bench/trips.h"

#include "maps/base/random.h"
#include "maps/cache/nav_data_internal.h"
#include "maps/nav/line.h"
#include "tests/bench/bench.h"

enum { RUNS = 3 };

yard_cell random_place(const yard_nav_grid *nav, rng *random)
{
    for (;;) {
        const yard_cell place = yard_coordinates(rng_cell(random, yard_nav_cells(nav)));
        if (yard_nav_cost(nav, place))
            return place;
    }
}

static yard_absolute_point position_on(const yard_nav_grid *nav, yard_cell place, uint64_t *seed)
{
    const double spread = yard_nav_is_hex(nav) ? 0.7 : 1;
    yard_point at = yard_plane_centre(nav->layout, place);
    at.x += spread * (yard_random_share(seed) - 0.5);
    at.y += spread * (yard_random_share(seed) - 0.5);
    return yard_point_absolute(nav, at, true);
}

yard_path_query *choose_trips(const rig *engine, size_t count, uint64_t seed)
{
    const yard_nav_grid *nav = engine->nav->grid;
    if (nav->component_tree->highest_cost == 0)
        die("the unit fits nowhere");
    yard_path_query *trips = must_allocate(count, sizeof *trips);
    rng random = {seed};
    for (yard_path_query *trip = trips; trip < trips + count; trip++) {
        yard_cell from;
        yard_cell to;
        do {
            from = random_place(nav, &random);
            to = random_place(nav, &random);
        } while (yard_nav_component(nav, from) != yard_nav_component(nav, to));
        trip->from = yard_nav_absolute(nav, from);
        trip->goal.to = yard_nav_absolute(nav, to);
        trip->from_point = position_on(nav, from, &seed);
        trip->goal.point = position_on(nav, to, &seed);
    }
    return trips;
}

static trip_means find_all(rig *engine, const yard_path_query *trips, size_t count, bool is_smooth)
{
    trip_means sum = {0};
    const double began = cpu_now();
    for (size_t i = 0; i < count; i++) {
        yard_path_query query = trips[i];
        query.has_positions = query.goal.has_positions = is_smooth;
        query.output = is_smooth ? YARD_OUTPUT_SMOOTH : YARD_OUTPUT_WAYPOINTS;
        const yard_path path = rig_path(engine, query);
        sum.cost += path.cost;
        sum.points += (double)path.point_count;
    }
    return (trip_means){(cpu_now() - began) / (double)count, sum.cost / (double)count,
                        sum.points / (double)count};
}

void time_trips(rig *engine, const yard_path_query *trips, size_t count, trip_means means[2])
{
    for (int run = 0; run < 2 * RUNS; run++) {
        const trip_means next = find_all(engine, trips, count, run % 2);
        if (run < 2 || next.seconds < means[run % 2].seconds)
            means[run % 2] = next;
    }
}
