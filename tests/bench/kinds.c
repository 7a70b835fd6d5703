/* What each kind of job costs on one map, from its request's text to its reply's. */
#include "tests/bench/bench.h"

enum { ROUNDS = 7, MATRIX_SIDE = 64, REGION_SIDE = 64, GOAL_STRIDE = 797 };

typedef struct kind kind;

typedef struct {
    scenario loaded;
    yard_engine *offline;
    size_t goals_used; /* no field is asked for twice, or it would come from the cache */
} setting;

struct kind {
    const char *name, *op, *fields;
    double (*seconds_each)(setting *on, const kind *self);
    size_t count;             /* of queries in a round */
    const char *before_start; /* in a query that has no goal */
};

static const scenario_step *spaced_step(const setting *on, size_t index, size_t count)
{
    return &on->loaded.steps[(2 * index + 1) * on->loaded.step_count / (2 * count)];
}

static double batch(setting *on, const kind *self)
{
    body request;
    body_begin(&request, self->op, self->fields);
    fputs(",\"queries\":[", request.out);
    for (size_t i = 0; i < self->count; i++) {
        const scenario_step *step = spaced_step(on, i, self->count);
        if (!self->before_start) {
            body_add_pair(&request, i, step);
            continue;
        }
        fprintf(request.out, "%s{%s", i ? "," : "", self->before_start);
        body_add_cell(&request, 0, step->from);
        fputc('}', request.out);
    }
    return offline_job(on->offline, body_end(&request, "]")) / (double)self->count;
}

static double matrix(setting *on, const kind *self)
{
    body request;
    body_begin(&request, self->op, ",\"sources\":[");
    for (size_t i = 0; i < self->count; i++)
        body_add_cell(&request, i, spaced_step(on, i, self->count)->from);
    fputs("],\"targets\":[", request.out);
    for (size_t i = 0; i < self->count; i++)
        body_add_cell(&request, i, spaced_step(on, i, self->count)->to);
    return offline_job(on->offline, body_end(&request, "]"));
}

/* A region lies round the start of the query whose goal the field has. */
static double fields(setting *on, const kind *self, bool has_region)
{
    double seconds = 0;
    for (size_t i = 0; i < self->count; i++) {
        const scenario_step *step =
            &on->loaded.steps[on->goals_used++ * GOAL_STRIDE % on->loaded.step_count];
        body request;
        body_begin(&request, self->op, self->fields);
        if (has_region)
            fprintf(request.out, ",\"region\":[%d,%d,%d,%d]", step->from.x - REGION_SIDE / 2,
                    step->from.y - REGION_SIDE / 2, REGION_SIDE, REGION_SIDE);
        fputs(",\"queries\":[{\"to\":", request.out);
        body_add_cell(&request, 0, step->to);
        seconds += offline_job(on->offline, body_end(&request, "}]"));
    }
    return seconds / (double)self->count;
}

static double whole_fields(setting *on, const kind *self)
{
    return fields(on, self, false);
}

static double regions(setting *on, const kind *self)
{
    return fields(on, self, true);
}

#define HEADING ",\"format\":\"heading\""
#define EXACT ",\"mode\":\"exact\""

/* The first is the unit of the last column. */
static const kind kinds[] = {
    {"`path`", "path", "", batch, 2000},
    {"`path`, `output: cost`", "path", ",\"output\":\"cost\"", batch, 2000},
    {"`path`, `output: smooth`", "path", ",\"output\":\"smooth\"", batch, 1000},
    {"`path`, `turn_cost` 10", "path", ",\"turn_cost\":10", batch, 200},
    {"`path`, `exact`", "path", EXACT, batch, 200},
    {"`path`, `any_angle`", "path", ",\"mode\":\"any_angle\"", batch, 200},
    {"`reach`", "reach", "", batch, 2000},
    {"`random`", "random", "", batch, 2000, "\"from\":"},
    {"`range`, `max_cost` 10", "range", "", batch, 200, "\"max_cost\":10,\"from\":"},
    {"`matrix`, 64 × 64", "matrix", "", matrix, MATRIX_SIDE},
    {"`field` of `direction`, 64 × 64", "field", "", regions, 20},
    {"`field` of `heading`, 64 × 64", "field", HEADING, regions, 20},
    {"`field` of `direction`, whole", "field", "", whole_fields, 4},
    {"`field` of `cost`, whole", "field", ",\"format\":\"cost\"", whole_fields, 4},
    {"`field` of `heading`, whole", "field", HEADING, whole_fields, 4},
    {"`field` of `direction`, whole, `exact`", "field", EXACT, whole_fields, 4},
};

void bench_kinds(const char *path)
{
    setting on = {.loaded = scenario_read(path)};
    if (on.loaded.step_count == 0)
        die("the scenario has no queries");
    on.offline = offline_with(&on.loaded.map);
    /* The first round builds what the others use. */
    double seconds[COUNT_OF(kinds)][1 + ROUNDS];
    for (size_t round = 0; round <= ROUNDS; round++)
        for (size_t i = 0; i < COUNT_OF(kinds); i++)
            seconds[i][round] = kinds[i].seconds_each(&on, &kinds[i]);
    puts("| Job | CPU, µs | In plain paths |\n|---|--:|--:|");
    const double plain = quantile(seconds[0] + 1, ROUNDS, 0.5);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const double median = quantile(seconds[i] + 1, ROUNDS, 0.5);
        printf("| %s | %.1f | %.2f |\n", kinds[i].name, median * 1e6, median / plain);
    }
    yard_engine_destroy(on.offline);
    scenario_destroy(&on.loaded);
}
