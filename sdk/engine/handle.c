#include "sdk/engine/handle.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sdk/sized.h"

bool yard_handle_fail(pathyard_engine *engine, const char *format, ...)
{
    if (!engine)
        return false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(engine->error, sizeof engine->error, format, arguments);
    va_end(arguments);
    return false;
}

bool yard_handle_refuse(pathyard_engine *engine, const yard_fault *fault)
{
    return yard_handle_fail(engine, "%s: %s", yard_fault_name(fault->code), fault->message);
}

static bool open_with_held_nav(pathyard_engine *engine, yard_job *job)
{
    bool is_held = job->needs_nav && engine->pinned == job->world.snapshot &&
                   engine->spec.profile == job->profile && engine->spec.depth == job->spec.depth &&
                   engine->spec.variant == job->spec.variant;
    job->nav = is_held ? engine->nav : NULL;
    bool ok = yard_job_open(job, yard_engine_searcher(engine->core));
    if (job->nav && !is_held) {
        yard_nav_close(engine->nav);
        yard_snapshot_release(engine->pinned);
        engine->nav = job->nav;
        engine->pinned = yard_snapshot_retain(job->world.snapshot);
        engine->spec = job->spec;
    }
    return ok;
}

bool yard_handle_begin(pathyard_engine *engine, const char *world, pathyard_coordinates coordinates)
{
    yard_job *job = &engine->job;
    *job = (yard_job){.site = &engine->site, .coordinates = (yard_coordinate_system)coordinates};
    if (coordinates != PATHYARD_IN_CELLS && coordinates != PATHYARD_IN_WORLD)
        return yard_handle_fail(engine, "bad_request: coordinates: expected one of: %s",
                                YARD_COORDINATE_NAMES);
    if (world && !(job->world.snapshot = yard_engine_world(engine->core, world)))
        return yard_handle_fail(engine, "unknown_world: there is no world \"%s\"", world);
    strncpy(job->world_name.text, world ? world : "open ground", YARD_MAX_NAME);
    if (yard_job_units(job))
        job->units = yard_world_units_of(job->world.snapshot);
    return true;
}

void yard_handle_end(pathyard_engine *engine)
{
    yard_snapshot_release(engine->job.world.snapshot);
    free(engine->job.units.unplaced.items);
    while (engine->lists.count > 0)
        free(engine->lists.items[--engine->lists.count]);
}

bool yard_handle_open(pathyard_engine *engine, const yard_op *op, void *request,
                      const char *profile, int64_t deadline_ms)
{
    yard_job *job = &engine->job;
    job->op = op;
    job->request = request;
    job->deadline_ms = (uint64_t)deadline_ms;
    const yard_json place = {.fault = &job->fault,
                             .world = yard_job_units(job) ? &job->units : NULL};
    if ((deadline_ms && !yard_table_check(&yard_partition_job, &place, job)) ||
        !yard_table_check(&op->options, &place, request))
        return yard_handle_refuse(engine, &job->fault);
    job->deadline_ms =
        deadline_ms ? job->deadline_ms + yard_site_now_us(job->site) / 1000 : UINT64_MAX;
    return (yard_job_begin(job, profile ? profile : "default") &&
            open_with_held_nav(engine, job)) ||
           yard_handle_refuse(engine, &job->fault);
}

bool yard_handle_adopt(pathyard_engine *engine, const void *given, size_t given_size, void *known,
                       size_t known_size)
{
    if (!engine || !given)
        return yard_handle_fail(engine, "bad_request: the request is NULL");
    return yard_sized_read(known, known_size, given, given_size) ||
           yard_handle_fail(engine, "unsupported: a field is newer than this library");
}
