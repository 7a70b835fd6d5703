/* `info`: what a world has. */
#include <string.h>

#include "workers/jobs/op.h"

typedef struct {
    yard_text *out;
    bool only_inactive;
    size_t count;
} name_list;

static bool read_info(yard_job *job, const yard_json *body)
{
    (void)job, (void)body;
    return true;
}

static bool put_name(void *context, const yard_feature *feature)
{
    name_list *list = context;
    bool is_listed_already = feature->traits.kind == YARD_PROFILE &&
                             strcmp(feature->name, yard_default_profile.name) == 0;
    if (!is_listed_already && (!list->only_inactive || feature->traits.is_off)) {
        yard_put(list->out, list->count++ ? "," : "");
        yard_put_string(list->out, yard_bytes_of(feature->name));
    }
    return true;
}

static void put_features(const yard_snapshot *snapshot, yard_text *out)
{
    static const struct {
        yard_feature_kind kind;
        const char *opening;
    } lists[] = {{YARD_PROFILE, ",\"profiles\":[\"default\""},
                 {YARD_AREA, "],\"areas\":["},
                 {YARD_LINK, "],\"links\":["},
                 {YARD_FENCE, "],\"fences\":["}};
    for (size_t i = 0; i < YARD_COUNT_OF(lists); i++) {
        yard_put(out, lists[i].opening);
        yard_snapshot_each(snapshot, lists[i].kind, put_name,
                           &(name_list){out, false, lists[i].kind == YARD_PROFILE});
    }
    yard_put(out, "],\"inactive\":[");
    name_list inactive = {out, true, 0};
    for (size_t i = 0; i < YARD_COUNT_OF(lists); i++)
        yard_snapshot_each(snapshot, lists[i].kind, put_name, &inactive);
    yard_put(out, "]");
}

static void put_info(yard_job *job, yard_text *out)
{
    yard_rect bounds = yard_snapshot_bounds(job->world.snapshot);
    yard_put(out, ",\"width\":");
    yard_put_integer(out, bounds.width);
    yard_put(out, ",\"height\":");
    yard_put_integer(out, bounds.height);
    yard_put(out, ",\"origin\":");
    yard_put_cell(out, (yard_cell){bounds.x, bounds.y});
    yard_put_grid(job, out);
    put_features(job->world.snapshot, out);
    if (job->world.ttl_ms) {
        yard_put(out, ",\"ttl_ms\":");
        yard_put_integer(out, (int64_t)job->world.ttl_ms);
    }
}

const yard_op yard_op_info = {
    .name = "info",
    .fields = YARD_ANY_JOB,
    .needed = "world",
    .read = read_info,
    .put_fields = put_info,
};
