/* The list of ops, and a job's first step: from its entry to a request and a world. */
#include <stdlib.h>

#include "workers/jobs/job.h"
#include "workers/protocol/non_finite.h"

static const yard_op *const ops[YARD_OP_NUMBERS - 1] = {
    &yard_op_path,    &yard_op_reach,     &yard_op_field,  &yard_op_matrix,
    &yard_op_range,   &yard_op_nearest,   &yard_op_random, &yard_op_sight,
    &yard_op_check,   &yard_op_regions,   &yard_op_info,   &yard_op_worlds,
    &yard_op_terrain, &yard_op_formation, &yard_op_steer,  &yard_op_diff};

const yard_option_table *yard_job_table(size_t number)
{
    return number < YARD_COUNT_OF(ops) ? &ops[number]->options : NULL;
}

size_t yard_job_op_number(const yard_job *job)
{
    size_t number = 0;
    while (number < YARD_COUNT_OF(ops) && ops[number] != job->op)
        number++;
    return number;
}

const char *yard_op_name(size_t number)
{
    return number < YARD_COUNT_OF(ops) ? ops[number]->options.name : "none";
}

static bool choose_op(yard_job *job, const yard_json *body)
{
    size_t number = 0;
    if (!job->own_op && !yard_table_choose(body, "op", yard_job_table, &number))
        return false;
    job->op = job->own_op ? job->own_op : ops[number];
    return true;
}

/* The row of `deadline_ms` leaves the time allowed there. */
static void start_deadline(yard_job *job)
{
    if (job->deadline_ms != UINT64_MAX)
        job->deadline_ms += job->entry.stream_id.ms;
}

static bool read_request(yard_job *job, const yard_json *body)
{
    const yard_op *op = job->op;
    size_t size = job->entry.body.size + job->entry.data.size;
    if (size > YARD_MAX_BODY_BYTES)
        return yard_refuse(body->fault, YARD_TOO_LARGE,
                           "body and data: %zu bytes is over a job's limit of %d", size,
                           YARD_MAX_BODY_BYTES);
    job->request = calloc(1, op->options.size + 1);
    if (!job->request)
        return yard_refuse_for_memory(body->fault);
    yard_table_init(&op->options, job->request);
    job->deadline_ms = UINT64_MAX;
    bool ok = yard_table_read(&op->options, body, job->request, job) &&
              yard_changes_give_data(&job->changes, job->entry.data, body->fault);
    start_deadline(job);
    return ok;
}

/* Of the job's world or, once that is found, of its earlier version. */
static yard_lookup lookup_of(const yard_job *job)
{
    const yard_id *at = job->has_version ? &job->version : NULL;
    return (yard_lookup){job->world_name.text, &job->entry,
                         job->world.snapshot ? job->op->since(job) : at, job->after, job->horizon};
}

static void find_world(yard_job *job)
{
    yard_fault fault;
    yard_lookup lookup = lookup_of(job);
    yard_lookup_result result =
        yard_replica_look_up(job->site->replica, &lookup, &job->world, &fault);
    job->awaits_edits = result == YARD_LOOKUP_MUST_WAIT;
    if (result == YARD_LOOKUP_REFUSED)
        yard_job_fail(job, &fault);
}

static void find_earlier(yard_job *job)
{
    yard_lookup lookup = lookup_of(job);
    if (yard_id_compare(*job->op->since(job), job->world.version) == 0) {
        job->earlier = yard_snapshot_retain(job->world.snapshot);
        return;
    }
    yard_fault fault;
    yard_world earlier = {0};
    yard_lookup_result result = yard_replica_look_up(job->site->replica, &lookup, &earlier, &fault);
    job->earlier = earlier.snapshot;
    job->awaits_edits = result == YARD_LOOKUP_MUST_WAIT;
    if (result != YARD_LOOKUP_REFUSED || fault.code == YARD_UNKNOWN_WORLD)
        return;
    char version[YARD_ID_TEXT_SIZE];
    if (fault.code == YARD_VERSION_GONE || fault.code == YARD_VERSION_LOST)
        yard_job_refuse(job, fault.code,
                        "since: %s; `check` every stored path, or find it again, and go on from "
                        "version %s",
                        fault.code == YARD_VERSION_GONE ? "older than the history"
                                                        : "the partition does not have that edit",
                        yard_id_format(job->world.version, version));
    else
        yard_job_fail(job, &fault);
}

/* The value of a key that no nested object may have, or NULL. The caller frees it. */
static json_t *peek_at(yard_bytes body, const char *quoted_key)
{
    const char *end = body.at + body.size;
    const char *at = body.at ? memmem(body.at, body.size, quoted_key, strlen(quoted_key)) : NULL;
    if (!at)
        return NULL;
    at += strlen(quoted_key);
    while (at < end && *at == ' ')
        at++;
    if (at == end || *at++ != ':' || at == end)
        return NULL;
    return json_loadb(at, (size_t)(end - at), JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, NULL);
}

bool yard_job_peek(yard_job *job)
{
    json_t *deadline = peek_at(job->entry.body, "\"deadline_ms\"");
    json_int_t allowed_ms = json_integer_value(deadline);
    json_decref(deadline);
    if (allowed_ms <= 0 || allowed_ms > INT32_MAX)
        return false;
    job->deadline_ms = job->entry.stream_id.ms + (uint64_t)allowed_ms;
    json_t *name = peek_at(job->entry.body, "\"op\"");
    for (size_t i = 0; json_is_string(name) && i < YARD_COUNT_OF(ops); i++)
        if (strcmp(json_string_value(name), ops[i]->options.name) == 0)
            job->op = ops[i];
    json_decref(name);
    return true;
}

static bool is_in_time(yard_job *job)
{
    return !job->failed &&
           (!yard_job_is_over(job) ||
            yard_job_refuse(job, YARD_EXPIRED,
                            "deadline_ms: it passed while the job waited to start"));
}

/* In world coordinates a position that is not finite fails only its own query, though it makes the
 * body invalid JSON. */
static bool parse_body(const yard_job *job, yard_fault *fault, yard_json *body)
{
    if (yard_json_parse(&job->entry, fault, body))
        return true;
    if (body->value || fault->code != YARD_BAD_REQUEST)
        return false;
    json_auto_t *coordinates = peek_at(job->entry.body, "\"coordinates\"");
    if (!json_is_string(coordinates) || strcmp(json_string_value(coordinates), "world") != 0)
        return false;
    yard_text copy = {0};
    yard_put_non_finite_as_null(&copy, job->entry.body);
    yard_entry entry = job->entry;
    entry.body = yard_text_bytes(&copy);
    bool ok =
        copy.out_of_memory ? yard_refuse_for_memory(fault) : yard_json_parse(&entry, fault, body);
    yard_text_free(&copy);
    return ok;
}

/* The world's frame is needed to read the rest. If the job must wait for edits, it is parsed again
 * afterwards. */
static bool read_in_world(yard_job *job, yard_json *body)
{
    bool ok = yard_table_read_heading(&job->op->options, body, job);
    start_deadline(job);
    if (ok && is_in_time(job))
        find_world(job);
    if (!job->world.snapshot)
        return ok;
    job->units = yard_world_units_of(job->world.snapshot);
    body->world = &job->units;
    return read_request(job, body);
}

static void parse(yard_job *job)
{
    yard_fault fault;
    yard_json body;
    job->deadline_ms = UINT64_MAX;
    bool ok = parse_body(job, &fault, &body) && choose_op(job, &body);
    if (ok && job->op->options.base == &yard_world_job &&
        yard_value_says(yard_value_at(body.value, "coordinates"), "world"))
        ok = read_in_world(job, &body);
    else
        ok = ok && read_request(job, &body);
    if (!ok)
        yard_job_fail(job, &fault);
    yard_document_free(body.value);
}

void yard_job_read(yard_job *job)
{
    if (!job->awaits_edits)
        job->horizon = yard_replica_horizon(job->site->replica);
    job->awaits_edits = false;
    if (!job->request && is_in_time(job))
        parse(job);
    if (!job->awaits_edits && !job->world.snapshot && is_in_time(job))
        find_world(job);
    if (!job->failed && !job->awaits_edits && job->op->since)
        find_earlier(job);
    /* A job's own changes may add its profile, so such a job begins when it is prepared. */
    if (!job->failed && !job->awaits_edits && job->changes.count == 0)
        yard_job_begin(job, job->profile_name.text);
}

bool yard_job_must_await_edits(const yard_job *job)
{
    if (!job->awaits_edits)
        return false;
    yard_lookup lookup = lookup_of(job);
    return yard_replica_must_wait(job->site->replica, &lookup);
}
