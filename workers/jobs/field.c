/* `field`: flow fields, stored for the client to fetch or read at some cells. */
#include <stdlib.h>

#include "workers/jobs/op.h"
#include "workers/jobs/stock.h"

enum { MOST_CELLS_AT = 500000 };

typedef struct {
    yard_field_query *queries; /* each owns its goals */
    size_t query_count;
    bool has_region;
    yard_rect region;
    yard_cell *at; /* NULL if the fields are stored */
    size_t at_count;
    yard_stock stock;
    atomic_size_t cache_hits;
} request;

static bool read_goals(const yard_json *query, yard_field_query *field)
{
    yard_json one = yard_json_at(query, "to");
    yard_json several = yard_json_at(query, "to_any");
    if (!one.value == !several.value)
        return yard_json_refuse(*query, YARD_BAD_REQUEST, "expected either to or to_any");
    yard_cell *goals = NULL;
    bool ok;
    if (one.value) {
        goals = malloc(sizeof *goals);
        field->goal_count = 1;
        ok = goals ? yard_json_cell(one, goals) : yard_refuse_for_memory(query->fault);
    } else {
        ok = yard_json_cells(several, YARD_MAX_GOALS, &goals, &field->goal_count);
    }
    field->goals = goals;
    return ok && (field->goal_count > 0 ||
                  yard_json_refuse(several, YARD_BAD_REQUEST, "expected at least one cell"));
}

static bool read_queries(yard_job *job, yard_json list, yard_field_query common)
{
    request *asked = job->request;
    if (!yard_json_list(list, YARD_MAX_QUERIES, &job->item_count))
        return false;
    asked->queries = calloc(job->item_count + 1, sizeof *asked->queries);
    if (!asked->queries)
        return yard_refuse_for_memory(list.fault);
    while (asked->query_count < job->item_count) {
        yard_json query = yard_json_item(&list, asked->query_count);
        yard_field_query *field = &asked->queries[asked->query_count++];
        *field = common;
        if (!yard_json_only(&query, "to to_any within", "") || !read_goals(&query, field) ||
            !yard_json_distance(yard_json_at(&query, "within"), &field->within))
            return false;
    }
    return true;
}

static bool read_field(yard_job *job, const yard_json *body)
{
    request *asked = job->request;
    yard_field_query common = {0};
    int format = YARD_FIELD_DIRECTION;
    asked->has_region = yard_json_at(body, "region").value != NULL;
    if (!yard_job_read_mode(job, body, "", &common.mode) ||
        !yard_json_choice(yard_json_at(body, "format"), "direction heading cost", "", &format) ||
        !yard_json_flag(yard_json_at(body, "partial"), &common.partial) ||
        !yard_json_rect(yard_json_at(body, "region"), &asked->region) ||
        !yard_json_cells(yard_json_at(body, "at"), MOST_CELLS_AT, &asked->at, &asked->at_count))
        return false;
    common.format = (yard_field_format)format;
    job->depth = yard_field_depth(common.mode, common.format);
    return read_queries(job, yard_json_at(body, "queries"), common);
}

static yard_hash name_of(const yard_job *job, size_t item)
{
    const request *asked = job->request;
    return yard_hash_extend(yard_field_name(job->view, &asked->queries[item]), &asked->region,
                            sizeof asked->region);
}

/* A query with no usable goal stores nothing, so it must not count against the budget. */
static bool is_without_goal(yard_status check)
{
    return check == YARD_OUT_OF_BOUNDS || check == YARD_GOAL_BLOCKED;
}

static bool open_stock(yard_job *job, yard_searcher *searcher)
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
    for (size_t i = 0; i < job->item_count; i++)
        if (!is_without_goal(yard_field_check(job->view, &asked->queries[i])))
            names[count++] = name_of(job, i);
    uint64_t bytes = (uint64_t)asked->region.width * (uint64_t)asked->region.height *
                     yard_field_cell_bytes(asked->queries[0].format);
    bool ok = yard_stock_open(&asked->stock, job, names, count, bytes);
    free(names);
    return ok;
}

static yard_status open_field(yard_job *job, size_t item, yard_searcher *searcher,
                              yard_field **field)
{
    request *asked = job->request;
    bool was_cached;
    yard_status status = yard_field_open(job->site->fields, job->view, searcher,
                                         &asked->queries[item], field, &was_cached);
    asked->cache_hits += was_cached;
    if (status == YARD_ERR_TOO_LARGE) {
        yard_fault fault;
        yard_refuse(&fault, YARD_TOO_LARGE,
                    "queries[%zu].within: around all the goals it covers more than %d cells", item,
                    YARD_MAX_EDIT_WORK);
        yard_job_fail(job, &fault);
    }
    return status;
}

static bool put_values(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    const request *asked = job->request;
    yard_field *field;
    yard_status status = open_field(job, item, searcher, &field);
    double *values = calloc(asked->at_count + 1, sizeof *values);
    if (status == YARD_OK)
        status = values ? yard_field_sample(field, job->view, asked->at, asked->at_count, values)
                        : YARD_ERR_NOMEM;
    yard_field_close(field);
    if (status == YARD_OK) {
        yard_put(out, "{\"status\":\"ok\",\"values\":[");
        for (size_t i = 0; i < asked->at_count; i++) {
            yard_put(out, i ? "," : "");
            yard_put_cost(out, values[i]);
        }
        yard_put(out, "]}");
    }
    free(values);
    return status == YARD_OK || yard_job_put_status(job, status, out);
}

/* *bytes is NULL unless it succeeds. */
static yard_status make_bytes(yard_job *job, size_t item, yard_searcher *searcher, uint8_t **bytes)
{
    const request *asked = job->request;
    yard_field *field;
    yard_status status = open_field(job, item, searcher, &field);
    *bytes = status == YARD_OK ? malloc(asked->stock.terms.bytes) : NULL;
    if (status == YARD_OK)
        status = *bytes ? yard_field_read(field, job->view, asked->region, *bytes) : YARD_ERR_NOMEM;
    yard_field_close(field);
    if (status != YARD_OK) {
        free(*bytes);
        *bytes = NULL;
    }
    return status;
}

static bool put_stored(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    request *asked = job->request;
    yard_shelf_name name = yard_stock_name(name_of(job, item));
    bool is_stored;
    if (!yard_stock_claim(&asked->stock, &name, &is_stored))
        return false;
    asked->cache_hits += is_stored;
    if (!is_stored) {
        uint8_t *bytes;
        yard_status status = make_bytes(job, item, searcher, &bytes);
        if (!yard_stock_put(&asked->stock, &name, bytes))
            return false;
        if (status != YARD_OK)
            return yard_job_put_status(job, status, out);
    }
    yard_put(out, "{\"status\":\"ok\",\"key\":");
    yard_put_string(out, yard_bytes_of(yard_shelf_key_of(job->site->store->partition, &name).text));
    yard_put(out, ",\"region\":");
    yard_put_rect(out, asked->region);
    yard_put(out, ",\"ttl_ms\":");
    yard_put_whole(out, (int64_t)asked->stock.terms.ttl_ms);
    yard_put(out, "}");
    return true;
}

static bool put_field(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    const request *asked = job->request;
    if (asked->at)
        return put_values(job, item, searcher, out);
    yard_status check = yard_field_check(job->view, &asked->queries[item]);
    return is_without_goal(check) ? yard_job_put_status(job, check, out)
                                  : put_stored(job, item, searcher, out);
}

static void put_hits(yard_job *job, yard_text *out)
{
    request *asked = job->request;
    /* The TTL runs from the reply. A lone field was stored or renewed a moment ago. */
    if (!asked->at && job->item_count > 1)
        yard_stock_renew(&asked->stock);
    yard_put(out, ",\"cache_hits\":");
    yard_put_whole(out, (int64_t)asked->cache_hits);
}

static void release(void *argument)
{
    request *asked = argument;
    for (size_t i = 0; i < asked->query_count; i++)
        free((void *)asked->queries[i].goals);
    free(asked->queries);
    free(asked->at);
    yard_stock_close(&asked->stock);
}

const yard_op yard_op_field = {
    .name = "field",
    .fields = YARD_ANY_JOB " queries mode partial region format at",
    .not_built = "",
    .needed = "world queries",
    .request_size = sizeof(request),
    .list_name = "results",
    .read = read_field,
    .prepare = open_stock,
    .put_item = put_field,
    .put_fields = put_hits,
    .release = release,
};
