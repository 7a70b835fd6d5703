/* `field`: flow fields, stored for the client to fetch or read at some cells. */
#include <stdlib.h>

#include "workers/jobs/field_leases.h"
#include "workers/jobs/op.h"

typedef struct {
    yard_field_query common;
    bool has_region;
    yard_rect region;
    yard_cell *at; /* NULL if the fields are stored */
    size_t at_count;
    yard_field_leases field_leases;
    atomic_size_t cache_hits;
} request;

typedef struct {
    yard_field_query query;
    /* These two are set only if the fields are stored. */
    yard_status goals; /* YARD_OK, or why none is usable */
    yard_hash name;
} wanted_field;

static wanted_field *wanted_at(const yard_job *job, size_t item)
{
    return (wanted_field *)job->queries + item;
}

static bool read_query(yard_job *job, const yard_json *query, void *item)
{
    yard_field_query *field = &((wanted_field *)item)->query;
    *field = ((const request *)job->request)->common;
    yard_json one = yard_json_at(query, "to");
    yard_json several = yard_json_at(query, "to_any");
    yard_json within = yard_json_at(query, "within");
    field->has_within = within.value != NULL;
    if (!yard_json_only(query, "to to_any within") || !yard_json_distance(within, &field->within))
        return false;
    if (!one.value == !several.value)
        return yard_json_refuse(*query, YARD_BAD_REQUEST, "expected either to or to_any");
    if (several.value)
        return yard_goals_read(several, &field->goals, &field->goal_count);
    yard_cell *goal = malloc(sizeof *goal);
    field->goals = goal;
    field->goal_count = 1;
    return goal ? yard_json_cell(one, goal) : yard_refuse_for_memory(query->fault);
}

static bool read_field(yard_job *job, const yard_json *body)
{
    request *asked = job->request;
    yard_field_query *common = &asked->common;
    int format = YARD_FIELD_DIRECTION;
    asked->has_region = yard_json_at(body, "region").value != NULL;
    if (!yard_job_read_mode(job, body, "fast exact", &common->mode) ||
        !yard_json_choice(yard_json_at(body, "format"), "direction heading cost", &format) ||
        !yard_json_flag(yard_json_at(body, "partial"), &common->partial) ||
        !yard_json_rect(yard_json_at(body, "region"), &asked->region) ||
        !yard_json_cells(yard_json_at(body, "at"), YARD_MAX_CELLS_AT, &asked->at, &asked->at_count))
        return false;
    common->format = (yard_field_format)format;
    job->spec.depth = yard_field_depth(common->mode, common->format);
    job->spec.variant = common->format == YARD_FIELD_COST ? YARD_TRUE_COSTS : YARD_WITH_WALL_MARGIN;
    return yard_job_read_queries(job, body, sizeof(wanted_field), read_query);
}

/* Lists the names of those that will be stored. One with no usable goal stores nothing, so it must
 * not count against the budget. */
static bool name_fields(yard_job *job, yard_hash *names, size_t *count)
{
    const request *asked = job->request;
    for (size_t item = 0; item < job->item_count; item++) {
        if (!yard_job_may_go_on(job))
            return false;
        wanted_field *wanted = wanted_at(job, item);
        wanted->goals = yard_field_check(job->nav, &wanted->query);
        if (wanted->goals == YARD_OUT_OF_BOUNDS || wanted->goals == YARD_GOAL_BLOCKED)
            continue;
        wanted->goals = YARD_OK; /* any other trouble shows when it is solved */
        wanted->name = names[(*count)++] = yard_hash_extend(
            yard_field_name(job->nav, &wanted->query), &asked->region, sizeof asked->region);
    }
    return true;
}

static bool open_field_leases(yard_job *job, yard_searcher *searcher)
{
    (void)searcher;
    request *asked = job->request;
    if (asked->at)
        return true;
    if (!yard_job_clip_region(job, asked->has_region, &asked->region))
        return false;
    yard_hash *names = calloc(job->item_count + 1, sizeof *names);
    if (!names)
        return yard_job_fail_with(job, YARD_ERR_NOMEM);
    size_t count = 0;
    uint64_t bytes = (uint64_t)asked->region.width * (uint64_t)asked->region.height *
                     yard_field_cell_bytes(asked->common.format);
    bool ok = name_fields(job, names, &count) &&
              yard_field_leases_open(&asked->field_leases, job, names, count, bytes);
    free(names);
    return ok;
}

static yard_status open_field(yard_job *job, size_t item, yard_searcher *searcher,
                              yard_field **field)
{
    request *asked = job->request;
    bool was_cached;
    yard_status status = yard_field_open(job->site->fields, job->nav, searcher,
                                         &wanted_at(job, item)->query, field, &was_cached);
    asked->cache_hits += was_cached;
    if (status == YARD_ERR_TOO_LARGE)
        yard_job_refuse(job, YARD_TOO_LARGE,
                        "queries[%zu].within: around all the goals it covers more than %d cells",
                        item, YARD_MAX_EDIT_WORK);
    return status;
}

static void put_links(const yard_job *job, const yard_field *field, yard_text *out)
{
    size_t count = 0;
    for (yard_field_link link; yard_field_link_at(field, job->nav, count, &link); count++) {
        yard_put(out, count ? ",{\"name\":" : ",\"links\":[{\"name\":");
        yard_put_string(out, yard_bytes_of(link.name));
        yard_put(out, ",\"at\":");
        yard_put_cell(out, link.from);
        yard_put(out, ",\"to\":");
        yard_put_cell(out, link.to);
        yard_put(out, "}");
    }
    yard_put(out, count ? "]" : "");
}

static bool put_values(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    const request *asked = job->request;
    yard_field *field;
    yard_status status = open_field(job, item, searcher, &field);
    double *values = calloc(asked->at_count + 1, sizeof *values);
    if (status == YARD_OK)
        status = values ? yard_field_sample(field, job->nav, asked->at, asked->at_count, values)
                        : YARD_ERR_NOMEM;
    if (status == YARD_OK) {
        yard_put(out, "{\"status\":\"ok\",\"values\":[");
        for (size_t i = 0; i < asked->at_count; i++) {
            yard_put(out, i ? "," : "");
            yard_put_cost(out, values[i]);
        }
        yard_put(out, "]");
        put_links(job, field, out);
        yard_put(out, "}");
    }
    yard_field_close(field);
    free(values);
    return status == YARD_OK || yard_job_put_status(job, status, out);
}

/* Ends the claim on the name, whatever happens. */
static yard_status store(yard_job *job, yard_field *field, yard_status opened,
                         const yard_field_store_name *name)
{
    request *asked = job->request;
    uint8_t *bytes = opened == YARD_OK ? malloc(asked->field_leases.terms.bytes) : NULL;
    yard_status status = opened;
    if (opened == YARD_OK)
        status = bytes ? yard_field_read(field, job->nav, asked->region, bytes) : YARD_ERR_NOMEM;
    if (status != YARD_OK) {
        free(bytes);
        bytes = NULL;
    }
    return yard_field_leases_put(&asked->field_leases, name, bytes) ? status : YARD_STOPPED;
}

static bool put_stored(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    request *asked = job->request;
    yard_field_store_name name = yard_field_leases_name(wanted_at(job, item)->name);
    bool is_stored;
    if (!yard_field_leases_claim(&asked->field_leases, &name, &is_stored))
        return false;
    /* What is stored does not say which links it takes. */
    yard_field *field = NULL;
    yard_status status = YARD_OK;
    if (is_stored && !yard_nav_has_links(job->nav))
        asked->cache_hits++;
    else
        status = open_field(job, item, searcher, &field);
    if (!is_stored)
        status = store(job, field, status, &name);
    if (status == YARD_OK) {
        yard_put(out, "{\"status\":\"ok\",\"key\":");
        yard_put_string(
            out, yard_bytes_of(yard_field_store_key_of(job->site->store->partition, &name).text));
        yard_put(out, ",\"region\":");
        yard_put_rect(out, asked->region);
        yard_put(out, ",\"ttl_ms\":");
        yard_put_integer(out, (int64_t)asked->field_leases.terms.ttl_ms);
        if (field)
            put_links(job, field, out);
        yard_put(out, "}");
    }
    yard_field_close(field);
    return status == YARD_OK || yard_job_put_status(job, status, out);
}

static bool put_field(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    const request *asked = job->request;
    if (asked->at)
        return put_values(job, item, searcher, out);
    yard_status goals = wanted_at(job, item)->goals;
    return goals == YARD_OK ? put_stored(job, item, searcher, out)
                            : yard_job_put_status(job, goals, out);
}

static void put_hits(yard_job *job, yard_text *out)
{
    request *asked = job->request;
    /* The TTL runs from the reply. A lone field was stored or renewed a moment ago. */
    if (!asked->at && job->item_count > 1)
        yard_field_leases_renew(&asked->field_leases);
    yard_put(out, ",\"cache_hits\":");
    yard_put_integer(out, (int64_t)asked->cache_hits);
}

static void release(yard_job *job)
{
    request *asked = job->request;
    for (size_t i = 0; i < job->item_count; i++)
        free((void *)wanted_at(job, i)->query.goals);
    free(asked->at);
    yard_field_leases_close(&asked->field_leases);
}

const yard_op yard_op_field = {
    .name = "field",
    .fields = YARD_ANY_JOB " queries mode partial region format at",
    .needed = "world queries",
    .request_size = sizeof(request),
    .list_name = "results",
    .read = read_field,
    .prepare = open_field_leases,
    .put_item = put_field,
    .put_fields = put_hits,
    .release = release,
};
