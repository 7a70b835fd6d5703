#include "workers/jobs/op.h"

#include <stdarg.h>
#include <stdio.h>

#include "maps/base/scheduler.h"

enum { MAX_CHANGES = 100000 };

static bool read_changes(yard_json list, void *job)
{
    return yard_changes_read(list, MAX_CHANGES, &((yard_job *)job)->changes);
}

#define IN(member) YARD_MEMBER(yard_job, member)
#define OP_ROW "op", YARD_OPTION_TAG, .help = "the kind of job"
#define COORDINATES_ROW                                                                            \
    "coordinates", YARD_OPTION_CHOICE, IN(coordinates),                                            \
        .help = "the units of positions, distances, speeds and costs",                             \
        .choices = YARD_COORDINATE_NAMES, .argument = "UNITS"
#define DEADLINE_ROW                                                                               \
    "deadline_ms", YARD_OPTION_INTEGER, IN(deadline_ms),                                           \
        .help = "how long after the entry's ID the work stops", .max = 0x1p53

static const yard_option_row world_job_rows[] = {
    {OP_ROW},
    {"world", YARD_OPTION_NAME, IN(world_name), .help = "the world to ask about", .required = true},
    {"profile", YARD_OPTION_NAME, IN(profile_name), .help = "the kind of unit"},
    {"version", YARD_OPTION_ID, IN(version), .help = "answer on the world as it was at this ID",
     .given = IN(has_version)},
    {"after", YARD_OPTION_ID, IN(after), .help = "the ID of an edit that the world must have"},
    {"changes", YARD_OPTION_CUSTOM, .help = "changes that hold for this job alone",
     .max = MAX_CHANGES, .read = read_changes, .definition = "changes"},
    {DEADLINE_ROW},
    {COORDINATES_ROW},
};
static const yard_option_row partition_job_rows[] = {{OP_ROW}, {DEADLINE_ROW}, {COORDINATES_ROW}};

const yard_option_table yard_world_job = {YARD_ROWS(world_job_rows)};
const yard_option_table yard_partition_job = {YARD_ROWS(partition_job_rows)};

bool yard_job_fail(yard_job *job, const yard_fault *fault)
{
    if (!atomic_exchange(&job->failed, true))
        job->fault = *fault;
    return false;
}

bool yard_job_check(yard_job *job, yard_status status)
{
    if (status == YARD_STOPPED)
        return yard_job_refuse(job, YARD_EXPIRED, "deadline_ms: it passed before the job was done");
    yard_fault fault;
    return status == YARD_OK || yard_refuse_for_memory(&fault) || yard_job_fail(job, &fault);
}

bool yard_job_is_over(const yard_job *job)
{
    if (job->failed || job->is_cancelled || job->site->abandoned || yard_job_is_outdated(job))
        return true;
    return job->deadline_ms != UINT64_MAX && yard_site_now_us(job->site) / 1000 > job->deadline_ms;
}

bool yard_job_should_stop(void *context)
{
    yard_job *job = context;
    yard_scheduler_yield();
    return job->failed || (yard_job_is_over(job) && !yard_job_check(job, YARD_STOPPED));
}

bool yard_job_may_go_on(yard_job *job)
{
    return !yard_job_should_stop(job);
}

bool yard_job_refuse(yard_job *job, yard_fault_code code, const char *format, ...)
{
    yard_fault fault = {.code = code};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault.message, sizeof fault.message, format, arguments);
    va_end(arguments);
    return yard_job_fail(job, &fault);
}

bool yard_job_clip_region(yard_job *job, bool was_given, yard_rect *region, int32_t floor)
{
    const int32_t floors = yard_snapshot_floors(job->world.snapshot);
    if (floor >= floors)
        return yard_job_refuse(job, YARD_BAD_REQUEST,
                               "floor: the world has no floor %d; its last is %d", floor,
                               floors - 1);
    yard_rect bounds = yard_snapshot_bounds(job->world.snapshot);
    *region = was_given ? yard_rect_overlap(*region, bounds) : bounds;
    return !yard_rect_empty(*region) ||
           yard_job_refuse(job, YARD_BAD_REQUEST, "region: none of its cells is in the world");
}

void yard_add_grid(const yard_job *job, yard_text *out)
{
    yard_add_bytes(out, "grid",
                   yard_word_at(YARD_GRID_NAMES, yard_snapshot_grid(job->world.snapshot)));
}

void yard_begin_result(yard_text *out, yard_answer status)
{
    yard_begin_object(out, NULL);
    yard_add_string(out, "status", yard_answer_name(status));
}

bool yard_job_put_status(yard_job *job, yard_status status, yard_text *out)
{
    if (status >= YARD_STOPPED)
        return yard_job_check(job, status);
    yard_begin_result(out, yard_answer_of(status));
    yard_end_object(out);
    return true;
}
