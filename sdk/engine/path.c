/* Paths with no JSON. */
#include "maps/query/path/path.h"
#include "maps/base/ranges.h"
#include "sdk/engine/handle.h"

static bool check_ranges(pathyard_engine *engine, const pathyard_query *query)
{
    if ((unsigned)query->mode > PATHYARD_ANY_ANGLE)
        return yard_handle_fail(engine, "bad_request: mode: there is no such mode");
    if (!yard_is_between(query->within, 0, YARD_MAX_COORDINATE))
        return yard_handle_fail(engine, "bad_request: within: expected 0 to %d",
                                YARD_MAX_COORDINATE);
    return yard_is_between(query->turn_radius, 0, YARD_MAX_TURN_RADIUS) ||
           yard_handle_fail(engine, "bad_request: turn_radius: expected 0 to %d",
                            YARD_MAX_TURN_RADIUS);
}

static yard_path_query inner_query(const pathyard_query *query)
{
    static const yard_mode modes[] = {YARD_MODE_FAST, YARD_MODE_EXACT, YARD_MODE_ANY_ANGLE};
    return (yard_path_query){.from = {query->from.x, query->from.y},
                             .to = {query->to.x, query->to.y},
                             .mode = modes[query->mode],
                             .output = query->smooth ? YARD_OUTPUT_SMOOTH : YARD_OUTPUT_WAYPOINTS,
                             .aim = query->within > 0 ? YARD_GOAL_WITHIN : YARD_GOAL_AT,
                             .distance = query->within,
                             .partial = query->partial,
                             .escape = query->escape,
                             .turn_radius = query->turn_radius};
}

static bool keep_path(pathyard_engine *engine, const yard_path *path)
{
    if (!YARD_RESERVE(engine->points, path->point_count) ||
        !YARD_RESERVE(engine->links, path->link_count))
        return yard_handle_fail(engine, "overloaded: out of memory");
    for (size_t i = 0; i < path->point_count; i++)
        engine->points.items[i] = path->plane_points
                                      ? yard_point_out(path->plane_points[i])
                                      : (pathyard_point){path->points[i].x, path->points[i].y};
    for (size_t i = 0; i < path->link_count; i++)
        engine->links.items[i] = (pathyard_link){path->links[i].name, path->links[i].at};
    engine->answer =
        (pathyard_answer){.status = path->is_partial ? PATHYARD_PARTIAL : PATHYARD_FOUND,
                          .cost = path->cost,
                          .points = engine->points.items,
                          .point_count = path->point_count,
                          .links = engine->links.items,
                          .link_count = path->link_count};
    return true;
}

static bool answer(pathyard_engine *engine, const yard_path_query *query)
{
    const char *obstacle = yard_path_why_unsupported(engine->nav, query);
    if (obstacle)
        return yard_handle_fail(
            engine, "unsupported: points in the plane are not for this world and profile: %s",
            obstacle);
    yard_path path;
    yard_status status =
        yard_path_find(engine->nav, yard_engine_searcher(engine->core), query, &path);
    if (status == YARD_OK)
        return keep_path(engine, &path);
    if (status == YARD_ERR_TOO_LARGE)
        return yard_handle_fail(engine, "too_large: within: its rim has too many cells");
    if (status >= YARD_STOPPED)
        return yard_handle_fail(engine, "overloaded: out of memory");
    engine->answer = (pathyard_answer){.status = yard_handle_status(status)};
    return true;
}

const pathyard_answer *pathyard_engine_path_sized(pathyard_engine *engine,
                                                  const pathyard_query *query, size_t size)
{
    pathyard_query known = {0};
    if (!yard_handle_adopt(engine, query, size, &known, sizeof known) ||
        !check_ranges(engine, &known))
        return NULL;
    yard_path_query inner = inner_query(&known);
    bool ok = (yard_path_allows_its_radius(&inner) ||
               yard_handle_fail(engine, "bad_request: turn_radius: it needs smooth")) &&
              yard_handle_look(engine, known.world, known.profile, yard_path_nav(inner.mode)) &&
              answer(engine, &inner);
    return ok ? &engine->answer : NULL;
}
