#include "maps/crowd/steer/routes/route_finder.h"

void yard_route_finder_clear(yard_route_finder *finder)
{
    yard_route_search_clear(&finder->exact);
    yard_route_search_clear(&finder->wider);
    yard_route_search_clear(&finder->thinner);
}

bool yard_has_many_radii(const yard_steer_query *query)
{
    double radii[YARD_MAX_EXACT_RADII];
    size_t count = 0;
    for (const yard_agent *agent = query->agents; agent < query->agents + query->agent_count;
         agent++) {
        size_t i = 0;
        while (i < count && radii[i] != agent->radius)
            i++;
        if (i < count || !yard_agent_has_goal(agent))
            continue;
        if (count == YARD_MAX_EXACT_RADII)
            return true;
        radii[count++] = agent->radius;
    }
    return false;
}

/* Between the round radii about this one. There are 8 from each power of 2 to the next. */
static double spacing_at(double radius)
{
    int exponent;
    (void)frexp(radius, &exponent);
    return ldexp(1.0 / 16, exponent);
}

double yard_search_radius(const yard_crowd *crowd, double radius)
{
    return crowd->has_many_radii ? ceil(radius / spacing_at(radius)) * spacing_at(radius) : radius;
}

static yard_status find_as(yard_route_search *search, const yard_free_space *space, double radius,
                           yard_point start, const yard_route_query *query, yard_route *route)
{
    yard_free_space resized = *space;
    yard_space_resize(&resized, radius);
    return yard_route_find(search, &resized, start, query, route);
}

yard_status yard_finder_find(yard_route_finder *finder, const yard_free_space *space,
                             yard_point start, const yard_route_query *query, yard_route *route)
{
    const double radius = space->radius;
    const double wider = yard_search_radius(space->crowd, radius);
    if (!space->crowd->has_many_radii)
        return yard_route_find(&finder->exact, space, start, query, route);
    yard_status status = find_as(&finder->wider, space, wider, start, query, route);
    route->overlap = yard_fmax(route->overlap - (wider - radius), 0);
    if (status != YARD_OK || wider == radius || !yard_route_is_shut(route))
        return status;
    status = find_as(&finder->thinner, space, wider - spacing_at(radius), start, query, route);
    return status != YARD_OK || yard_route_is_shut(route)
               ? status
               : yard_route_find(&finder->exact, space, start, query, route);
}
