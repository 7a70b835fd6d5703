/* Paths with no JSON. */
#include "workers/jobs/path.h"
#include "sdk/engine/typed.h"

_Static_assert(sizeof(pathyard_cell) == sizeof(yard_absolute_cell), "goals are read in place");

/* The public enums list their values in the order of the table's choices. */
static yard_path_item item_of(const pathyard_query *given)
{
    bool has_distance = yard_is_given(given->distance);
    bool is_away = has_distance || given->away_from.x != 0 || given->away_from.y != 0;
    return (yard_path_item){
        .query = {.from = yard_cell_in(given->from),
                  .goal.to = yard_cell_in(is_away ? given->away_from : given->to),
                  .goal.cells = (const void *)given->to_any,
                  .goal.count = given->to_any_count,
                  .goal.bias = given->bias,
                  .goal.needs_sight = given->sight,
                  .goal.distance = yard_given(is_away ? given->distance : given->within, 0),
                  .mode = (yard_mode)given->mode,
                  .output = given->smooth ? YARD_OUTPUT_SMOOTH : (yard_output)given->output,
                  .partial = given->partial,
                  .escape = given->escape,
                  .has_budget = yard_is_given(given->max_cost),
                  .max_cost = yard_given(given->max_cost, 0),
                  .turn_cost = yard_given(given->turn_cost, 0),
                  .turn_radius = yard_given(given->turn_radius, 0),
                  .varies = given->has_variation || given->variation != 0,
                  .seed = (uint64_t)given->variation},
        .fields.has_to = !is_away && !given->to_any && !given->to_area,
        .fields.area_name = given->to_area,
        .fields.bias_count = given->bias ? given->to_any_count : 0,
        .fields.has_away_from = is_away,
        .fields.has_within = yard_is_given(given->within),
        .fields.has_distance = has_distance};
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
                          .goal = path->goal,
                          .points = engine->points.items,
                          .point_count = path->point_count,
                          .links = engine->links.items,
                          .link_count = path->link_count};
    return true;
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
        (!known.smooth || known.output == PATHYARD_WAYPOINTS || known.output == PATHYARD_SMOOTH ||
         yard_handle_fail(engine, "bad_request: smooth: it contradicts output")) &&
        yard_handle_open(engine, &yard_op_path, &request, known.world ? known.world : "",
                         known.profile, known.deadline_ms) &&
        answer(engine);
    return ok ? &engine->answer : NULL;
}
