#include "maps/crowd/strategy.h"

#include "maps/base/point.h"

/* An entity is taken to follow a leg if it heads within 45° of it. */
#define MIN_COSINE M_SQRT1_2

static yard_point point_at(yard_strategy route, size_t index)
{
    return route.read(route.points, index);
}

static yard_point along_leg(yard_strategy route, size_t leg)
{
    return yard_point_minus(point_at(route, leg), point_at(route, leg - 1));
}

static yard_point nearest_on_leg(yard_strategy route, size_t leg, yard_point to)
{
    yard_point start = point_at(route, leg - 1);
    yard_point along = along_leg(route, leg);
    double span = yard_dot(along, along);
    double share = span > 0 ? yard_dot(yard_point_minus(to, start), along) / span : 0;
    return yard_point_plus(start, along, fmax(0, fmin(share, 1)));
}

/* The nearest leg that runs the way that the entity moves, or 0. */
static uint32_t leg_followed(yard_strategy route, const yard_update *state)
{
    uint32_t best = 0;
    double min = INFINITY;
    yard_point heading = yard_unit(state->velocity);
    for (uint32_t leg = 1; leg < route.count; leg++) {
        double apart = yard_distance(nearest_on_leg(route, leg, state->position), state->position);
        if (apart < min && yard_dot(yard_unit(along_leg(route, leg)), heading) >= MIN_COSINE) {
            min = apart;
            best = leg;
        }
    }
    return best;
}

/* It stops at the route's end. */
static yard_point walk(yard_strategy route, size_t leg, yard_point from, double distance)
{
    for (; leg < route.count; leg++) {
        yard_point end = point_at(route, leg);
        double left = yard_distance(from, end);
        if (distance < left)
            return yard_point_plus(from, yard_point_minus(end, from), distance / left);
        distance -= left;
        from = end;
    }
    return from;
}

yard_point yard_strategy_predict(yard_strategy route, const yard_update *update, double time)
{
    double elapsed = time - update->time;
    if (update->leg == 0 || update->leg >= route.count || !(elapsed > 0))
        return yard_point_plus(update->position, update->velocity, elapsed);
    yard_point foot = nearest_on_leg(route, update->leg, update->position);
    yard_point aside = yard_point_minus(update->position, foot);
    double walked = yard_length(update->velocity) * elapsed;
    return yard_point_plus(walk(route, update->leg, foot, walked), aside, 1);
}

static double error_of(yard_strategy route, yard_update update, uint32_t leg,
                       const yard_update *truth)
{
    update.leg = leg;
    return yard_distance(yard_strategy_predict(route, &update, truth->time), truth->position);
}

/* Along the route. Half of it is the mean since the last update, as a passing haste soon ends. */
static double pace_of(yard_strategy route, const yard_update *sent, const yard_update *now)
{
    double present = yard_dot(now->velocity, yard_unit(along_leg(route, now->leg)));
    if (!sent || sent->leg == 0 || sent->leg > now->leg || !(now->time > sent->time))
        return present;
    yard_point from = nearest_on_leg(route, sent->leg, sent->position);
    double walked = 0;
    for (size_t leg = sent->leg; leg < now->leg; leg++) {
        walked += yard_distance(from, point_at(route, leg));
        from = point_at(route, leg);
    }
    walked += yard_distance(from, nearest_on_leg(route, now->leg, now->position));
    return (present + walked / (now->time - sent->time)) / 2;
}

bool yard_strategy_track(yard_strategy route, const yard_update *sent, double threshold,
                         yard_update *now)
{
    now->leg = 0;
    if (sent && error_of(route, *sent, sent->leg, now) <= threshold)
        return false;
    uint32_t leg = leg_followed(route, now);
    /* The model that did better since the last update is trusted for the next stretch. */
    if (leg == 0 || (sent && error_of(route, *sent, 0, now) <
                                 error_of(route, *sent, leg_followed(route, sent), now)))
        return true;
    now->leg = leg;
    now->velocity = yard_point_times(yard_unit(now->velocity), pace_of(route, sent, now));
    return true;
}
