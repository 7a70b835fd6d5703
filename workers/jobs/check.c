/* `check`: whether stored paths can still be walked. */
#include "maps/query/probes/probes.h"
#include "maps/world/ground.h"
#include "workers/jobs/meter.h"

enum { CHECKS_PER_SLICE = 256, MAX_POINTS = 100000 };

typedef struct {
    yard_absolute_cell *cells; /* NULL in world coordinates, or if a number has a fraction */
    yard_absolute_point *points;
    double *heights; /* of the points, if the world has any */
    size_t count;
} stored_path;

typedef struct {
    yard_batch batch;
    bool has_mode;
    yard_mode mode;
    bool one_turn;
} check_request;

static bool read_point(yard_json value, stored_path *path)
{
    if (!value.world)
        return yard_json_absolute_point(value, &path->points[value.index]);
    yard_world_position position;
    if (!yard_json_position(value, &position))
        return false;
    path->points[value.index] = yard_position_from_world(value.world, position);
    if (path->heights)
        path->heights[value.index] = position.level;
    return true;
}

static bool read_path(yard_json list, void *target)
{
    stored_path *path = target;
    if (!yard_json_list(list, MAX_POINTS, &path->count))
        return false;
    if (path->count == 0)
        return yard_json_refuse(list, YARD_BAD_REQUEST, "expected at least one cell");
    if (!(path->points = calloc(path->count, sizeof *path->points)) ||
        (list.world && list.world->up && !(path->heights = calloc(path->count, sizeof(double)))))
        return yard_refuse_for_memory(list.fault);
    bool has_cells = !list.world;
    for (size_t i = 0; i < path->count; i++) {
        yard_absolute_point *point = &path->points[i];
        if (!read_point(yard_json_item(&list, i), path))
            return false;
        has_cells &= point->x == floor(point->x) && point->y == floor(point->y);
    }
    if (has_cells && !(path->cells = calloc(path->count, sizeof *path->cells)))
        return yard_refuse_for_memory(list.fault);
    for (size_t i = 0; has_cells && i < path->count; i++)
        if (!yard_json_cell(yard_json_item(&list, i), &path->cells[i]))
            return false;
    return true;
}

static const yard_option_row query_rows[] = {
    {"path", YARD_OPTION_CUSTOM, .help = "its cells, waypoints or points", .max = MAX_POINTS,
     .required = true, .read = read_path, .definition = "stored_path"},
};

static const yard_option_table query_table = {"check_query", "One path to check.",
                                              sizeof(stored_path), YARD_ROWS(query_rows)};

static const yard_option_row rows[] = {
    {YARD_QUERIES(query_table)},
    {"mode", YARD_OPTION_CHOICE, YARD_MEMBER(check_request, mode),
     .help = "that of the job which gave the paths", .choices = "fast exact any_angle",
     .argument = "MODE", .given = YARD_MEMBER(check_request, has_mode)},
    {"one_turn", YARD_OPTION_FLAG, YARD_MEMBER(check_request, one_turn),
     .help = "a zone of control ends the move"},
};

/* Only the ends are moved off a ledge's edge, as those of the query were. */
static bool find_floors(const yard_job *job, const stored_path *path)
{
    const yard_snapshot *world = job->world.snapshot;
    for (size_t i = 0; i < path->count; i++) {
        path->points[i] = yard_ground_place(world, yard_point_coordinates(path->points[i]),
                                            path->heights[i], i == 0 || i + 1 == path->count);
        if (!yard_meter(job->spec.stop, yard_ground_ns(world)))
            return false;
    }
    return true;
}

static yard_status judge(yard_job *job, const stored_path *path, yard_searcher *searcher,
                         yard_verdict *verdict)
{
    const check_request *request = job->request;
    if (!path->cells || request->mode == YARD_MODE_ANY_ANGLE) {
        const yard_points_check check = {
            path->points,      path->count,   yard_job_units(job) != NULL,
            request->has_mode, request->mode, request->one_turn};
        if (!path->heights)
            return yard_check_points(job->nav, searcher, &check, verdict);
        return find_floors(job, path)
                   ? yard_check_on_ground(job->nav, searcher, job->world.snapshot, &check,
                                          path->heights, verdict)
                   : YARD_STOPPED;
    }
    *verdict =
        yard_check_cells(job->nav, path->cells, path->count, request->one_turn, job->spec.stop);
    if (!verdict->is_valid && yard_stop_asked(job->spec.stop))
        return YARD_STOPPED;
    for (size_t i = 0; i < path->count; i++)
        if (!yard_snapshot_holds(job->world.snapshot, path->cells[i]))
            return YARD_OUT_OF_BOUNDS;
    return YARD_OK;
}

static bool put_check(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    yard_verdict verdict;
    yard_status status =
        judge(job, (const stored_path *)yard_job_queries(job) + item, searcher, &verdict);
    if (status >= YARD_STOPPED)
        return yard_job_check(job, status);
    yard_begin_result(out, status == YARD_OK ? YARD_ANSWER_OK : YARD_ANSWER_OUT_OF_BOUNDS);
    yard_add_flag(out, "valid", verdict.is_valid);
    if (verdict.is_valid)
        yard_add_length(out, "cost", verdict.cost);
    else
        yard_add_integer(out, "broken_at", (int64_t)verdict.broken_at);
    yard_end_object(out);
    return true;
}

static void release(yard_job *job)
{
    const yard_batch *batch = job->request;
    for (size_t i = 0; batch->queries && i < batch->count; i++) {
        free(((stored_path *)batch->queries)[i].cells);
        free(((stored_path *)batch->queries)[i].points);
        free(((stored_path *)batch->queries)[i].heights);
    }
}

const yard_op yard_op_check = {
    .options = {"check", "Says whether paths can still be walked.", sizeof(check_request),
                YARD_ROWS(rows), .base = &yard_world_job},
    .list_name = "results",
    .items_per_slice = CHECKS_PER_SLICE,
    .put_item = put_check,
    .release = release,
};
