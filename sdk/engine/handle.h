/* What the files of the engine library share. */
#pragma once
#include <locale.h>

#include "maps/base/array.h"
#include "workers/engine/engine.h"
#include "workers/jobs/job.h"
#include <pathyard/engine.h>

struct pathyard_engine {
    yard_engine *core;
    char error[2000];
    locale_t plain_locale; /* for numbers in text, whatever locale the game has set */

    yard_job_site site; /* of the typed calls */
    yard_job job;
    YARD_ARRAY(void *) lists; /* that were allocated for the job's request */

    /* Of the last typed call that had any. Holding it saves a cache search, and keeps link names
     * alive. */
    yard_nav_data *nav;
    yard_snapshot *pinned;
    yard_nav_spec spec;

    pathyard_answer answer;
    YARD_ARRAY(yard_absolute_cell) goals;
    YARD_ARRAY(pathyard_point) points;
    YARD_ARRAY(int32_t) floors;              /* of the points, and then of the breaches */
    YARD_ARRAY(pathyard_point_3d) points_3d; /* likewise */
    YARD_ARRAY(pathyard_link) links;
    YARD_ARRAY(pathyard_breach) breaches;
    YARD_ARRAY(pathyard_steering) steerings;
};

/* Sets the error unless `engine` is NULL, and returns false. */
__attribute__((format(printf, 2, 3))) bool yard_handle_fail(pathyard_engine *engine,
                                                            const char *format, ...);

/* Sets the error to the fault's code and message, and returns false. */
bool yard_handle_refuse(pathyard_engine *engine, const yard_fault *fault);

/* Starts engine->job, and sets its units. Only `steer` may have no world. Call yard_handle_end
 * whether or not this succeeds. */
bool yard_handle_begin(pathyard_engine *engine, const char *world,
                       pathyard_coordinates coordinates);
void yard_handle_end(pathyard_engine *engine);

/* Gives that job a request that was filled without JSON, checks it, and runs it as far as
 * yard_job_open. The request stays the caller's. */
bool yard_handle_open(pathyard_engine *engine, const yard_op *op, void *request,
                      const char *profile, int64_t deadline_ms);

/* Copies a caller's struct, which an older or newer header may have laid out. */
bool yard_handle_adopt(pathyard_engine *engine, const void *given, size_t given_size, void *known,
                       size_t known_size);

static inline yard_point yard_point_in(pathyard_point point)
{
    return (yard_point){point.x, point.y};
}

static inline pathyard_point yard_point_out(yard_point point)
{
    return (pathyard_point){point.x, point.y};
}
