/* What an operation on `jobs` supplies. Its answer is a list of items, which are sliced across
 * threads, and any further fields. */
#pragma once
#include "workers/jobs/job.h"

#define YARD_ANY_JOB "op world profile version after changes deadline_ms"

typedef struct yard_op {
    const char *name;
    const char *fields, *needed; /* as yard_json_only and yard_json_needs take them */
    size_t request_size;         /* job->request is this large, and starts zeroed */
    const char *list_name;       /* NULL if its items write nothing */

    /* Returns false with the body's fault set. */
    bool (*read)(yard_job *job, const yard_json *body);

    /* The rest may be NULL. Those that do work return false after yard_job_fail. */
    yard_nav_spec (*choose_nav)(yard_job *job); /* if it depends on job->spec.profile */
    bool (*prepare)(yard_job *job, yard_searcher *searcher);
    bool (*put_item)(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out);
    void (*put_fields)(yard_job *job, yard_text *out); /* each after a comma */
    bool (*is_quick)(const yard_job *job);
    void (*release)(yard_job *job); /* what its request and queries point to */
} yard_op;

extern const yard_op yard_op_path, yard_op_reach, yard_op_field, yard_op_matrix, yard_op_range,
    yard_op_nearest, yard_op_random, yard_op_sight, yard_op_check, yard_op_regions, yard_op_info,
    yard_op_worlds, yard_op_terrain, yard_op_formation, yard_op_steer;

/* Fails the job for YARD_STOPPED or one of the engine's errors. Returns false. */
bool yard_job_fail_with(yard_job *job, yard_status status);

/* False, after failing the job, if its deadline has passed or it has failed elsewhere. */
bool yard_job_may_go_on(yard_job *job);

/* The world's `grid`, after a comma. */
void yard_put_grid(const yard_job *job, yard_text *out);

/* Opens a result with a status that is not an error. */
void yard_put_status(yard_text *out, yard_status status);

/* Writes a result that is only a status, such as YARD_GOAL_BLOCKED, or else fails the job. */
bool yard_job_put_status(yard_job *job, yard_status status, yard_text *out);

/* Reads `mode`, one of the first few, and asks for the navigation grid that its paths need. */
bool yard_job_read_mode(yard_job *job, const yard_json *body, const char *modes, yard_mode *mode);

/* Clips a `region` to the world, or makes it the world if none was given. Fails the job if no cell
 * is left. */
bool yard_job_clip_region(yard_job *job, bool was_given, yard_rect *region);

/* Fails the job. Returns false. */
__attribute__((format(printf, 3, 4))) bool yard_job_refuse(yard_job *job, yard_fault_code code,
                                                           const char *format, ...);

/* Reads `queries` into job->queries, whose items start zeroed, and asks for a navigation grid. */
typedef bool (*yard_query_reader)(yard_job *job, const yard_json *query, void *item);
bool yard_job_read_queries(yard_job *job, const yard_json *body, size_t query_size,
                           yard_query_reader read);

/* Reads `to_any`. The caller frees the goals whether or not this succeeds. */
bool yard_goals_read(yard_json list, const yard_cell **goals, size_t *count);

/* For ops whose every query is about as quick as a `fast` path. */
static inline bool yard_job_has_few_queries(const yard_job *job)
{
    return job->item_count <= 2;
}

/* The usual fields of an op that takes `queries` and no options. */
#define YARD_PLAIN_BATCH                                                                           \
    .fields = YARD_ANY_JOB " queries", .needed = "world queries", .list_name = "results"
