/* `matrix`: the cost from every source to every target. */
#include "maps/query/path/matrix.h"

#include <stdlib.h>

#include "maps/query/path/path.h"
#include "maps/query/path/place.h"
#include "workers/jobs/meter.h"

enum { MAX_ENDS = 10000, MAX_PAIRS = 1 << 22, FAST_PAIRS_PER_SLICE = 4096 };
enum { SOURCES, TARGETS };

typedef struct {
    yard_mode mode;
    yard_absolute_cell *ends[2];
    size_t counts[2];
    /* In world coordinates: each end's position, and the cost between that and its cell. */
    yard_absolute_point *positions[2];
    double *placing_costs[2];
    /* The job's items are the ends of this kind. Each fills a line of `costs`. */
    int outer;
    yard_targets *inner;
    double *costs;
} request;

#define IN(member) YARD_MEMBER(request, member)

static const yard_option_row rows[] = {
    {"sources", YARD_OPTION_CELLS, IN(ends[SOURCES]), .help = "a row of costs for each",
     .max = MAX_ENDS, .required = true, .count = IN(counts[SOURCES]), .unit = YARD_UNIT_POSITION,
     .point = IN(positions[SOURCES])},
    {"targets", YARD_OPTION_CELLS, IN(ends[TARGETS]), .help = "a column of costs for each",
     .max = MAX_ENDS, .required = true, .count = IN(counts[TARGETS]), .unit = YARD_UNIT_POSITION,
     .point = IN(positions[TARGETS])},
    {"mode", YARD_OPTION_CHOICE, IN(mode), .help = "the kind of search", .choices = "fast exact"},
};

static bool check_pairs(const yard_json *body, void *target)
{
    const size_t *counts = ((const request *)target)->counts;
    return counts[SOURCES] * counts[TARGETS] <= MAX_PAIRS ||
           yard_refuse(body->fault, YARD_TOO_LARGE,
                       "sources and targets: %zu pairs is over the limit of %d",
                       counts[SOURCES] * counts[TARGETS], MAX_PAIRS);
}

static void begin(yard_job *job)
{
    request *asked = job->request;
    const size_t *counts = asked->counts;
    job->spec = yard_path_nav(asked->mode);
    /* Each exact line takes a search of the whole world, which can run either way. */
    bool is_exact = asked->mode == YARD_MODE_EXACT;
    asked->outer = is_exact && counts[TARGETS] < counts[SOURCES] ? TARGETS : SOURCES;
    job->item_count = counts[asked->outer];
    job->needs_nav = job->item_count > 0;
    job->items_per_slice = is_exact ? 1 : 1 + FAST_PAIRS_PER_SLICE / (counts[TARGETS] + 64);
}

static bool measure_placing(yard_job *job, int kind)
{
    request *asked = job->request;
    double *costs = asked->placing_costs[kind] = calloc(asked->counts[kind] + 1, sizeof *costs);
    if (!costs)
        return yard_job_check(job, YARD_ERR_NOMEM);
    for (size_t i = 0; i < asked->counts[kind]; i++)
        if (!yard_placing_cost(job->nav, asked->positions[kind][i], asked->ends[kind][i],
                               kind == TARGETS, &costs[i], job->spec.stop) ||
            yard_stop_asked(job->spec.stop))
            return yard_job_check(job, YARD_STOPPED);
    return true;
}

static bool prepare_inner_ends(yard_job *job, yard_searcher *searcher)
{
    request *asked = job->request;
    if (job->item_count == 0)
        return true;
    if (yard_job_units(job) && !(measure_placing(job, SOURCES) && measure_placing(job, TARGETS)))
        return false;
    asked->costs =
        calloc(asked->counts[SOURCES] * asked->counts[TARGETS] + 1, sizeof *asked->costs);
    yard_status status = YARD_ERR_NOMEM;
    if (asked->costs)
        status = yard_targets_create(job->nav, searcher, asked->mode, asked->outer == TARGETS,
                                     asked->ends[!asked->outer], asked->counts[!asked->outer],
                                     &asked->inner);
    return yard_job_check(job, status);
}

static bool measure_line(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    (void)out;
    request *asked = job->request;
    yard_status status =
        yard_targets_measure(asked->inner, searcher, asked->ends[asked->outer][item],
                             asked->costs + item * asked->counts[!asked->outer]);
    return yard_job_check(job, status);
}

static double with_true_ends(const request *asked, size_t source, size_t target, double cost)
{
    if (!asked->placing_costs[SOURCES] || isinf(cost))
        return cost;
    const yard_absolute_point from = asked->positions[SOURCES][source];
    const yard_absolute_point to = asked->positions[TARGETS][target];
    if (from.x == to.x && from.y == to.y && from.floor == to.floor)
        return 0;
    return cost + asked->placing_costs[SOURCES][source] + asked->placing_costs[TARGETS][target];
}

static void put_costs(yard_job *job, yard_text *out)
{
    const request *asked = job->request;
    size_t strides[2] = {1, 1};
    strides[asked->outer] = asked->counts[!asked->outer];
    yard_begin_array(out, "costs");
    for (size_t source = 0;
         source < asked->counts[SOURCES] && yard_job_meter_numbers(job, asked->counts[TARGETS]);
         source++) {
        yard_begin_array(out, NULL);
        for (size_t target = 0; target < asked->counts[TARGETS]; target++)
            yard_add_length(
                out, NULL,
                with_true_ends(
                    asked, source, target,
                    asked->costs[source * strides[SOURCES] + target * strides[TARGETS]]));
        yard_end_array(out);
    }
    yard_end_array(out);
}

static void release(yard_job *job)
{
    request *asked = job->request;
    yard_targets_destroy(asked->inner);
    free(asked->costs);
    free(asked->placing_costs[SOURCES]);
    free(asked->placing_costs[TARGETS]);
}

const yard_op yard_op_matrix = {
    .options = {"matrix", "Gives the cost from each source to each target.", sizeof(request),
                YARD_ROWS(rows), .base = &yard_world_job, .finish = check_pairs},
    .begin = begin,
    .prepare = prepare_inner_ends,
    .put_item = measure_line,
    .put_fields = put_costs,
    .release = release,
};
