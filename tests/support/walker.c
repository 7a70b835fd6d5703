#include "tests/support/walker.h"

#include "maps/base/point.h"

#define LOOK_AHEAD 1.0 /* cells: it turns for the next point when it is this near one */

walker walker_start(const yard_point *route, size_t count, double noise, rng *random)
{
    return (walker){.route = route,
                    .count = count,
                    .noise = noise,
                    .random = random,
                    .position = route[0],
                    .next = 1};
}

static double drifted(const walker *person, double value)
{
    double even = rng_between(person->random, -1000, 1000) * sqrt(3) / 1000;
    return value * (1 - WALKER_TICK) + person->noise * sqrt(2 * WALKER_TICK) * even;
}

bool walker_step(walker *person)
{
    while (person->next < person->count &&
           yard_distance(person->position, person->route[person->next]) < LOOK_AHEAD)
        person->next++;
    if (person->next >= person->count)
        return false;
    person->veer = drifted(person, person->veer);
    person->haste = drifted(person, person->haste);
    yard_point ahead = yard_unit(yard_point_minus(person->route[person->next], person->position));
    yard_point heading = yard_point_plus(yard_point_times(ahead, cos(person->veer)),
                                         yard_point_turned(ahead), sin(person->veer));
    person->velocity = yard_point_times(heading, WALKER_SPEED * fmax(0.1, 1 + person->haste / 2));
    person->position = yard_point_plus(person->position, person->velocity, WALKER_TICK);
    person->time += WALKER_TICK;
    return true;
}

static yard_point read_point(const void *points, size_t index)
{
    return ((const yard_point *)points)[index];
}

yard_strategy walker_route(const yard_point *points, size_t count)
{
    return (yard_strategy){points, count, read_point};
}

size_t walker_count_updates(walker person, bool knows_route, double threshold, double *worst)
{
    yard_strategy route = walker_route(person.route, knows_route ? person.count : 0);
    yard_update received = {0};
    size_t updates = 0;
    while (walker_step(&person)) {
        yard_update now = {person.time, person.position, person.velocity, 0};
        if (yard_strategy_track(route, updates ? &received : NULL, threshold, &now)) {
            received = now;
            updates++;
        }
        yard_point shown = yard_strategy_predict(route, &received, person.time);
        *worst = fmax(*worst, yard_distance(shown, person.position));
    }
    return updates;
}
