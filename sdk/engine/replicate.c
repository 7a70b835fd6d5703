/* The sender and receiver of maps/crowd/strategy.h, with public types. */
#include <math.h>

#include "maps/crowd/strategy.h"
#include "sdk/engine/handle.h"

static yard_point read_point(const void *points, size_t index)
{
    return yard_point_in(((const pathyard_point *)points)[index]);
}

static yard_strategy strategy_of(pathyard_route route)
{
    return (yard_strategy){route.points, route.points ? route.count : 0, read_point};
}

static yard_update update_in(const pathyard_update *update)
{
    return (yard_update){update->time, yard_point_in(update->position),
                         yard_point_in(update->velocity), update->leg};
}

bool pathyard_track(pathyard_sender *sender, pathyard_route route, double threshold, double time,
                    pathyard_point position, pathyard_point velocity)
{
    if (!sender)
        return false;
    if (!isfinite(velocity.x) || !isfinite(velocity.y))
        velocity = (pathyard_point){0, 0};
    yard_update sent = update_in(&sender->sent);
    yard_update now = {time, yard_point_in(position), yard_point_in(velocity), 0};
    if (!yard_strategy_track(strategy_of(route), sender->has_sent ? &sent : NULL, threshold, &now))
        return false;
    sender->has_sent = true;
    sender->sent = (pathyard_update){now.time, position, yard_point_out(now.velocity), now.leg};
    return true;
}

pathyard_point pathyard_predict(const pathyard_update *update, pathyard_route route, double time)
{
    if (!update)
        return (pathyard_point){NAN, NAN};
    yard_update latest = update_in(update);
    return yard_point_out(yard_strategy_predict(strategy_of(route), &latest, time));
}
