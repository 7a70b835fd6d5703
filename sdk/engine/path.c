/* Paths with no JSON. */
#include "workers/jobs/path.h"
#include "sdk/engine/typed.h"
#include "workers/jobs/route.h"

/* The public enums list their values in the order of the table's choices. */
static yard_path_item item_of(const pathyard_query *given)
{
    bool has_distance = yard_is_given(given->distance);
    bool has_threats = given->threats || given->threat_count > 0;
    bool is_away = has_distance || has_threats || given->away_from.x != 0 ||
                   given->away_from.y != 0 || given->away_from_floor != 0;
    size_t threat_count = has_threats ? given->threat_count : 1;
    return (yard_path_item){
        .query = {.from = yard_cell_on(given->from, given->from_floor),
                  .goal.to = yard_cell_on(given->to, given->to_floor),
                  .goal.count = is_away ? threat_count : given->to_any_count,
                  .goal.bias = given->bias,
                  .goal.needs_sight = given->sight,
                  .goal.distance = yard_given(is_away ? given->distance : given->within, 0),
                  .mode = (yard_mode)given->mode,
                  .output = given->smooth ? YARD_OUTPUT_SMOOTH : (yard_output)given->output,
                  .partial = given->partial,
                  .escape = given->escape,
                  .one_turn = given->one_turn,
                  .has_budget = yard_is_given(given->max_cost),
                  .max_cost = yard_given(given->max_cost, 0),
                  .turn_cost = yard_given(given->turn_cost, 0),
                  .turn_radius = yard_given(given->turn_radius, 0),
                  .varies = given->has_variation || given->variation != 0,
                  .seed = (uint64_t)given->variation},
        .fields.has_to = !is_away && !given->to_any && !given->to_area,
        .fields.has_to_any = given->to_any || given->to_any_count > 0,
        .fields.area_name = given->to_area,
        .fields.bias_count = given->bias ? given->to_any_count : 0,
        .fields.has_away_from = is_away,
        .fields.has_within = yard_is_given(given->within),
        .fields.has_distance = has_distance};
}

static bool copy_goal_cells(pathyard_engine *engine, const pathyard_query *given,
                            yard_path_item *item)
{
    const bool has_threats = given->threats || given->threat_count > 0;
    const pathyard_cell *cells = !item->fields.has_away_from ? given->to_any
                                 : has_threats               ? given->threats
                                                             : &given->away_from;
    const int32_t *floors = !item->fields.has_away_from ? given->to_any_floors
                            : has_threats               ? given->threat_floors
                                                        : &given->away_from_floor;
    const size_t count = yard_items_to_copy(cells, item->query.goal.count, YARD_MAX_GOALS);
    if (!cells)
        return true;
    if (!YARD_RESERVE(engine->goals, count + 1))
        return yard_handle_fail(engine, "overloaded: out of memory");
    for (size_t i = 0; i < count; i++)
        engine->goals.items[i] = yard_cell_on(cells[i], floors ? floors[i] : 0);
    item->query.goal.cells = engine->goals.items;
    return true;
}

static bool set_goal_positions(pathyard_engine *engine, const pathyard_query *given,
                               const yard_option_table *table, yard_path_item *item)
{
    yard_goal_fields *fields = &item->fields;
    fields->has_to_any |= given->to_any_positions || given->to_any_3d;
    fields->has_away_from |= given->threat_positions || given->threats_3d;
    fields->has_to &= !fields->has_to_any && !fields->has_away_from;
    const bool has_heights = engine->job.units.up;
    if (fields->has_away_from && !given->threat_positions && !given->threats_3d)
        return yard_handle_fail(engine, "bad_request: %s: it is NULL",
                                has_heights ? "threats_3d" : "threat_positions");
    if (fields->has_away_from)
        return yard_handle_place(engine, yard_table_row(table, "away_from"), item,
                                 (yard_typed_positions){given->threat_positions,
                                                        given->threat_floors, given->threats_3d,
                                                        given->threat_count});
    if (fields->has_to_any)
        return yard_handle_place(engine, yard_table_row(table, "to_any"), item,
                                 (yard_typed_positions){given->to_any_positions,
                                                        given->to_any_floors, given->to_any_3d,
                                                        given->to_any_count});
    if (fields->has_to && has_heights && !given->to_3d)
        return yard_handle_fail(engine, "bad_request: to_3d: it is NULL");
    return !fields->has_to ||
           yard_handle_place(
               engine, yard_table_row(table, "to"), item,
               (yard_typed_positions){&given->to_position, &given->to_floor, given->to_3d, 1});
}

/* Why the query's floors and heights do not suit the world, or NULL. None is ever assumed. */
static const char *misfit_of(const yard_job *job, const pathyard_query *given)
{
    const bool has_floors = given->has_floors || given->from_floor || given->to_floor ||
                            given->away_from_floor || given->to_any_floors || given->threat_floors;
    if (yard_job_units(job) && job->units.up)
        return !given->from_3d           ? "from_3d: it is NULL, and the world has heights"
               : given->to_any_positions ? "to_any_positions: a world with heights takes to_any_3d"
               : given->threat_positions ? "threat_positions: a world with heights takes threats_3d"
               : has_floors              ? "floors: a position with a height has none"
                                         : NULL;
    if (given->from_3d || given->to_3d || given->to_any_3d || given->threats_3d)
        return "from_3d and the like need world coordinates, and a world with heights";
    if (yard_snapshot_floors(job->world.snapshot) == 1)
        return NULL;
    return !has_floors ? "has_floors: the world has several floors, and the query gives none"
           : given->to_any_count && !given->to_any_floors ? "to_any_floors: it is NULL"
           : given->threat_count && !given->threat_floors ? "threat_floors: it is NULL"
                                                          : NULL;
}

static bool convert(pathyard_engine *engine, const pathyard_query *given,
                    yard_path_request *request, yard_path_item *item)
{
    const char *misfit = misfit_of(&engine->job, given);
    if (misfit)
        return yard_handle_fail(engine, "bad_request: %s", misfit);
    if (!yard_job_units(&engine->job))
        return copy_goal_cells(engine, given, item);
    if (given->to_any)
        return yard_handle_fail(engine,
                                "bad_request: to_any: world coordinates take to_any_positions");
    if (given->threats)
        return yard_handle_fail(engine,
                                "bad_request: threats: world coordinates take threat_positions");
    const yard_option_table *table = &yard_op_path.options;
    if (request->common.output == YARD_OUTPUT_WAYPOINTS && !given->has_output)
        request->common.output = (yard_output)yard_table_row(table, "output")->world_default;
    if (!yard_handle_convert(engine, table, request))
        return false;
    item->query = request->common;
    table = yard_table_row(table, "queries")->items;
    return yard_handle_place(engine, yard_table_row(table, "from"), item,
                             (yard_typed_positions){&given->from_position, &given->from_floor,
                                                    given->from_3d, 1}) &&
           set_goal_positions(engine, given, table, item) &&
           yard_handle_convert(engine, table, item);
}

/* Keeps its floor or its height at `index`, if the answer has those, and gives the rest. */
static pathyard_point keep_position(pathyard_engine *engine, size_t index,
                                    yard_world_position position)
{
    if (engine->answer.points_3d) {
        engine->points_3d.items[index] = yard_point_3d_out(engine->job.units.up, position);
    } else if (engine->answer.floors) {
        engine->floors.items[index] = (int32_t)position.level;
    }
    return yard_point_out(position.point);
}

static bool reserve_third_numbers(pathyard_engine *engine, size_t points, size_t breaches)
{
    pathyard_answer *answer = &engine->answer;
    if (yard_job_units(&engine->job) && engine->job.units.up) {
        if (!YARD_RESERVE(engine->points_3d, points + breaches + 1))
            return false;
        answer->points_3d = engine->points_3d.items;
        answer->breaches_3d = answer->points_3d + points;
    } else if (yard_snapshot_floors(engine->job.world.snapshot) > 1) {
        if (!YARD_RESERVE(engine->floors, points + breaches + 1))
            return false;
        answer->floors = engine->floors.items;
        answer->breach_floors = answer->floors + points;
    }
    return true;
}

static bool keep_route(pathyard_engine *engine, const yard_route *route)
{
    const yard_path *path = route->path;
    if (!YARD_RESERVE(engine->points, route->count) ||
        !YARD_RESERVE(engine->links, path->link_count) ||
        !YARD_RESERVE(engine->breaches, path->breach_count))
        return yard_handle_fail(engine, "overloaded: out of memory");
    engine->answer =
        (pathyard_answer){.status = path->is_partial ? PATHYARD_PARTIAL : PATHYARD_FOUND,
                          .cost = yard_length_to_world(yard_job_units(&engine->job), path->cost),
                          .goal = path->goal,
                          .points = engine->points.items,
                          .point_count = route->count,
                          .links = engine->links.items,
                          .link_count = path->link_count,
                          .breaches = engine->breaches.items,
                          .breach_count = path->breach_count};
    if (!reserve_third_numbers(engine, route->count, path->breach_count))
        return yard_handle_fail(engine, "overloaded: out of memory");
    for (size_t i = 0; i < route->count; i++)
        engine->points.items[i] = keep_position(engine, i, yard_route_point(route, i));
    for (size_t i = 0; i < path->link_count; i++)
        engine->links.items[i] =
            (pathyard_link){path->links[i].name, yard_route_link_start(route, i)};
    for (size_t i = 0; i < path->breach_count; i++) {
        yard_breach breach = path->breaches[i];
        const yard_world_units *world = yard_job_units(&engine->job);
        const yard_world_position at =
            world ? yard_cell_to_world(world, breach.at)
                  : (yard_world_position){{breach.at.x, breach.at.y}, breach.at.floor};
        engine->breaches.items[i] =
            (pathyard_breach){breach.name, keep_position(engine, route->count + i, at)};
    }
    return true;
}

static bool keep_path(pathyard_engine *engine, const yard_path *path)
{
    const yard_path_item *item = yard_job_queries(&engine->job);
    yard_route route;
    const bool ok = yard_route_open(&route, &engine->job, 0, &item->query, path)
                        ? keep_route(engine, &route)
                        : yard_handle_refuse(engine, &engine->job.fault);
    yard_route_close(&route);
    return ok;
}

static bool answer(pathyard_engine *engine)
{
    yard_path path;
    yard_status status =
        yard_job_find_path(&engine->job, 0, yard_engine_searcher(engine->core), &path);
    if (status == YARD_OK)
        return keep_path(engine, &path);
    if (status >= YARD_STOPPED)
        return yard_job_check(&engine->job, status) ||
               yard_handle_refuse(engine, &engine->job.fault);
    engine->answer = (pathyard_answer){.status = (pathyard_status)yard_answer_of(status)};
    return true;
}

const pathyard_answer *pathyard_engine_path_sized(pathyard_engine *engine,
                                                  const pathyard_query *query, size_t size)
{
    pathyard_query known;
    if (!yard_handle_adopt(engine, query, size, &known, sizeof known))
        return NULL;
    yard_path_item item = item_of(&known);
    yard_path_request request = {{&item, 1}, item.query};
    bool ok =
        yard_handle_begin(engine, known.world ? known.world : "", known.coordinates) &&
        (!known.smooth || known.output == PATHYARD_WAYPOINTS || known.output == PATHYARD_SMOOTH ||
         yard_handle_fail(engine, "bad_request: smooth: it contradicts output")) &&
        convert(engine, &known, &request, &item) &&
        yard_handle_open(engine, &yard_op_path, &request, known.profile, known.deadline_ms) &&
        answer(engine);
    yard_handle_end(engine);
    return ok ? &engine->answer : NULL;
}
