/* `field`: flow fields, stored for the client to fetch or read at some cells. */
#include <inttypes.h>
#include <stdlib.h>

#include "maps/base/hash.h"
#include "maps/query/field/ramps.h"
#include "workers/jobs/field_leases.h"
#include "workers/jobs/goal.h"
#include "workers/jobs/meter.h"

typedef struct {
    yard_batch batch; /* of wanted_field */
    yard_field_query common;
    bool has_region;
    yard_rect region;
    int32_t floor;
    yard_absolute_cell *at; /* NULL if the fields are stored */
    size_t at_count;
    yard_field_ramp_list ramps;
    yard_field_leases leases;
    atomic_size_t cache_hits;
} request;

typedef struct {
    yard_field_query query;
    yard_goal_fields fields;
    /* These two are set only if the fields are stored. */
    yard_status goals; /* YARD_OK, or why none is usable */
    yard_field_store_name name;
} wanted_field;

static wanted_field *wanted_at(const yard_job *job, size_t item)
{
    return (wanted_field *)yard_job_queries(job) + item;
}

static bool finish_query(const yard_json *object, void *target)
{
    wanted_field *wanted = target;
    return yard_goal_finish(object, &wanted->query.goal, &wanted->fields);
}

static const yard_option_row query_rows[] = {YARD_GOAL_ROWS(wanted_field, query.goal, fields)};

static const yard_option_table query_table = {"field_query", "One flow field to make.",
                                              sizeof(wanted_field), YARD_ROWS(query_rows),
                                              .finish = finish_query};

#define IN(member) YARD_MEMBER(request, member)

static const yard_option_row rows[] = {
    {YARD_QUERIES(query_table), .model = IN(common)},
    {"mode", YARD_OPTION_CHOICE, IN(common.mode), .help = "the kind of search",
     .choices = "fast exact", .argument = "MODE"},
    {"partial", YARD_OPTION_FLAG, IN(common.partial),
     .help = "lead cut-off cells as near as they can get"},
    {"region", YARD_OPTION_RECT, IN(region), .help = "only this part of the field",
     .argument = "X,Y,W,H", .given = IN(has_region), .unit = YARD_UNIT_POSITION},
    {YARD_REGION_FLOOR(IN(floor))},
    {"format", YARD_OPTION_CHOICE, IN(common.format), .help = "what each cell holds",
     .choices = "direction heading cost", .argument = "FORMAT"},
    {"at", YARD_OPTION_CELLS, IN(at), .help = "only the values at these cells",
     .max = YARD_MAX_CELLS_AT, .argument = "X,Y", .count = IN(at_count),
     .unit = YARD_UNIT_POSITION},
};

static void begin(yard_job *job)
{
    const yard_field_query *common = &((const request *)job->request)->common;
    for (size_t item = 0; item < job->item_count; item++)
        if (wanted_at(job, item)->query.goal.kind != YARD_GOAL_AWAY) /* flight needs no hierarchy */
            job->spec.depth = yard_field_depth(common->mode, common->format);
    job->spec.variant = common->format == YARD_FIELD_COST ? YARD_TRUE_COSTS : YARD_WITH_WALL_MARGIN;
}

/* What the values of a stored field are multiplied by. */
static double scale_of(const yard_job *job)
{
    bool has_costs = ((const request *)job->request)->common.format == YARD_FIELD_COST;
    return has_costs ? yard_length_to_world(yard_job_units(job), 1) : 1;
}

static yard_field_store_name name_of(const yard_job *job, const yard_field_query *query,
                                     yard_rect rect)
{
    const int32_t region[] = {rect.x, rect.y, rect.width, rect.height,
                              ((const request *)job->request)->floor};
    yard_hash hash = yard_hash_extend(yard_field_name(job->nav, query), region, sizeof region);
    double scale = scale_of(job);
    if (scale != 1)
        hash = yard_hash_extend(hash, &scale, sizeof scale);
    /* Another release may find other values for the same query. */
    hash = yard_hash_extend(hash, PATHYARD_VERSION, sizeof PATHYARD_VERSION);
    yard_field_store_name name;
    snprintf(name.text, sizeof name.text, "%016" PRIx64 "%016" PRIx64, hash.high, hash.low);
    return name;
}

static bool open_leases(yard_job *job, yard_searcher *searcher)
{
    request *asked = job->request;
    yard_field_store_name *names = calloc(job->item_count + 1, sizeof *names);
    if (!names)
        return yard_job_check(job, YARD_ERR_NOMEM);
    size_t count = 0;
    for (size_t item = 0; item < job->item_count && yard_job_may_go_on(job); item++) {
        wanted_field *wanted = wanted_at(job, item);
        const yard_field_query *query = &wanted->query;
        /* One with no usable goal stores nothing, so it must not count against the budget. Any
         * other trouble shows when it is solved. */
        yard_status status = yard_field_check_goals(job->nav, searcher, query);
        if (status == YARD_OUT_OF_BOUNDS || status == YARD_GOAL_BLOCKED)
            wanted->goals = status;
        else
            wanted->name = names[count++] = name_of(job, query, asked->region);
    }
    uint64_t bytes = yard_rect_area(asked->region) * yard_field_cell_bytes(asked->common.format);
    return yard_field_leases_open(&asked->leases, job, names, count, bytes) && !job->failed;
}

static bool list_ramps(yard_job *job)
{
    enum { MAX_RAMP_BYTES = sizeof "[4294967295,255,63]," };
    request *asked = job->request;
    if (!job->nav)
        return true;
    if (!(asked->at ? yard_field_ramps_at(&asked->ramps, job->nav, asked->at, asked->at_count,
                                          job->spec.stop)
                    : yard_field_ramps_in(&asked->ramps, job->nav, asked->region, asked->floor,
                                          job->spec.stop)))
        return yard_job_check(job, yard_failure(job->spec.stop));
    job->reply_bytes += asked->ramps.count * MAX_RAMP_BYTES;
    return true;
}

/* Tells each query which cells will be read, if they are on one floor. */
static void want_cells(yard_job *job)
{
    const request *asked = job->request;
    const yard_rect bounds = yard_snapshot_bounds(job->world.snapshot);
    const int32_t floor = asked->at_count > 0 ? asked->at[0].floor : asked->floor;
    yard_rect box = asked->at ? (yard_rect){0} : asked->region;
    for (size_t i = 0; i < asked->at_count; i++) {
        const yard_rect cell = yard_rect_of(yard_coordinates(asked->at[i]));
        if (asked->at[i].floor != floor)
            return;
        if (yard_bounds_hold(bounds, asked->at[i]))
            box = yard_rect_empty(box) ? cell : yard_rect_around(box, cell);
    }
    if (floor < 0 || floor >= yard_snapshot_floors(job->world.snapshot))
        return;
    for (size_t item = 0; item < job->item_count; item++) {
        wanted_at(job, item)->query.wanted = box;
        wanted_at(job, item)->query.wanted_floor = floor;
    }
}

static bool prepare(yard_job *job, yard_searcher *searcher)
{
    for (size_t i = 0; i < job->item_count; i++)
        if (!yard_job_find_area(job, "queries", i, wanted_at(job, i)->fields.area_name,
                                &wanted_at(job, i)->query.goal.area))
            return false;
    request *asked = job->request;
    if (!asked->at && !yard_job_clip_region(job, asked->has_region, &asked->region, asked->floor))
        return false;
    want_cells(job);
    return list_ramps(job) && (asked->at || open_leases(job, searcher));
}

static yard_status open_field(yard_job *job, size_t item, yard_searcher *searcher,
                              yard_field **field)
{
    request *asked = job->request;
    const yard_field_query *query = &wanted_at(job, item)->query;
    bool was_cached;
    yard_status status =
        yard_field_open(job->site->fields, job->nav, searcher, query, field, &was_cached);
    asked->cache_hits += was_cached;
    if (status == YARD_ERR_TOO_LARGE)
        yard_job_refuse(job, YARD_TOO_LARGE,
                        "queries[%zu].within: around all the goals it covers more than %d cells",
                        item, YARD_MAX_GOAL_CELLS);
    return status;
}

static void put_links(const yard_job *job, const yard_field *field, yard_text *out)
{
    size_t count = 0;
    for (yard_field_link link; yard_field_link_at(field, job->nav, count, &link); count++) {
        if (count == 0)
            yard_begin_array(out, "links");
        yard_begin_object(out, NULL);
        yard_add_string(out, "name", link.name);
        yard_add_cell(out, "at", link.from);
        yard_add_cell(out, "to", link.to);
        if (out->has_floors && out->world)
            yard_add_numbers(out, "floors", (double[]){link.from.floor, link.to.floor}, 2);
        yard_end_object(out);
    }
    if (count > 0)
        yard_end_array(out);
}

static bool put_values(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    const request *asked = job->request;
    yard_field *field;
    yard_status status = open_field(job, item, searcher, &field);
    double *values = calloc(asked->at_count + 1, sizeof *values);
    if (status == YARD_OK)
        status = values ? yard_field_read_cells(field, job->nav, asked->at, asked->at_count, values,
                                                job->spec.stop)
                        : YARD_ERR_NOMEM;
    if (status == YARD_OK) {
        yard_begin_result(out, YARD_ANSWER_OK);
        void (*add_value)(yard_text *, const char *, double) =
            asked->common.format == YARD_FIELD_COST ? yard_add_length : yard_add_number;
        yard_begin_array(out, "values");
        for (size_t i = 0; i < asked->at_count && yard_job_meter_numbers(job, 1); i++)
            add_value(out, NULL, values[i]);
        yard_end_array(out);
        put_links(job, field, out);
        yard_end_object(out);
    }
    yard_field_close(field);
    free(values);
    return status == YARD_OK || yard_job_put_status(job, status, out);
}

static yard_status scale_costs(yard_job *job, uint8_t *bytes, size_t size)
{
    enum { BYTES_BETWEEN_CHECKS = 1 << 18 };
    double scale = scale_of(job);
    for (size_t at = 0; scale != 1 && at < size; at += sizeof(float)) {
        if (at % BYTES_BETWEEN_CHECKS == 0 && !yard_job_may_go_on(job))
            return YARD_STOPPED;
        yard_store_cost(bytes + at, (float)(yard_stored_cost(bytes + at) * scale));
    }
    return YARD_OK;
}

/* Ends the claim on the name, whatever happens. */
static yard_status store(yard_job *job, yard_field *field, yard_status opened,
                         const yard_field_store_name *name)
{
    request *asked = job->request;
    uint8_t *bytes = opened == YARD_OK ? malloc(asked->leases.terms.bytes) : NULL;
    yard_status status = opened;
    if (opened == YARD_OK)
        status = bytes ? yard_field_read_region(field, job->nav, asked->region, asked->floor, bytes,
                                                job->spec.stop)
                       : YARD_ERR_NOMEM;
    if (status == YARD_OK)
        status = scale_costs(job, bytes, asked->leases.terms.bytes);
    if (status != YARD_OK) {
        free(bytes);
        bytes = NULL;
    }
    return yard_field_leases_put(&asked->leases, name, bytes) ? status : YARD_STOPPED;
}

static bool put_stored(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    request *asked = job->request;
    const yard_field_store_name *name = &wanted_at(job, item)->name;
    bool is_stored;
    if (!yard_field_leases_claim(&asked->leases, name, &is_stored))
        return false;
    /* What is stored does not say which links it takes. */
    yard_field *field = NULL;
    yard_status status = YARD_OK;
    if (is_stored && !yard_nav_has_links(job->nav))
        asked->cache_hits++;
    else
        status = open_field(job, item, searcher, &field);
    if (!is_stored)
        status = store(job, field, status, name);
    if (status == YARD_OK) {
        yard_begin_result(out, YARD_ANSWER_OK);
        yard_add_string(out, "key",
                        yard_field_store_key_of(job->site->store->partition, name).text);
        yard_add_region(out, asked->region, asked->floor);
        if (out->world)
            yard_add_grid(job, out);
        yard_add_integer(out, "ttl_ms", (int64_t)asked->leases.terms.ttl_ms);
        if (field)
            put_links(job, field, out);
        yard_end_object(out);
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

static void put_ramps(yard_job *job, const yard_field_ramp_list *ramps, yard_text *out)
{
    yard_begin_array(out, "ramps");
    for (size_t i = 0; i < ramps->count && yard_job_meter_numbers(job, 3); i++) {
        const yard_field_ramp ramp = ramps->items[i];
        yard_add_numbers(out, NULL, (double[]){ramp.index, ramp.directions, ramp.floor}, 3);
    }
    yard_end_array(out);
}

static void put_ramps_and_hits(yard_job *job, yard_text *out)
{
    request *asked = job->request;
    if (asked->ramps.count > 0)
        put_ramps(job, &asked->ramps, out);
    /* The TTL runs from the reply. A lone field was stored or renewed a moment ago. */
    if (!asked->at && job->item_count > 1)
        yard_field_leases_renew(&asked->leases);
    yard_add_integer(out, "cache_hits", (int64_t)asked->cache_hits);
}

static void release(yard_job *job)
{
    request *asked = job->request;
    yard_field_leases_close(&asked->leases);
    free(asked->ramps.items);
}

const yard_op yard_op_field = {
    .options = {"field", "Makes flow fields.", sizeof(request), YARD_ROWS(rows),
                .base = &yard_world_job},
    .list_name = "results",
    .begin = begin,
    .prepare = prepare,
    .put_item = put_field,
    .put_fields = put_ramps_and_hits,
    .release = release,
};
