/* `info`: what a world has. */
#include <string.h>

#include "workers/jobs/op.h"

typedef struct {
    yard_text *out;
    bool only_inactive, are_ramps;
} name_list;

static bool put_name(void *context, const yard_feature *feature)
{
    const name_list *list = context;
    bool is_listed_already = feature->traits.kind == YARD_PROFILE &&
                             strcmp(feature->name, yard_default_profile.name) == 0;
    if (!is_listed_already && list->are_ramps == (bool)feature->traits.fence.is_ramp &&
        (!list->only_inactive || feature->traits.is_off))
        yard_add_string(list->out, NULL, feature->name);
    return true;
}

static void put_features(const yard_snapshot *snapshot, yard_text *out)
{
    static const struct {
        yard_feature_kind kind;
        const char *key;
        bool are_ramps;
    } lists[] = {{YARD_PROFILE, "profiles", false},
                 {YARD_AREA, "areas", false},
                 {YARD_LINK, "links", false},
                 {YARD_FENCE, "fences", false},
                 {YARD_FENCE, "ramps", true}};
    for (size_t i = 0; i < YARD_COUNT_OF(lists); i++) {
        yard_begin_array(out, lists[i].key);
        if (lists[i].kind == YARD_PROFILE)
            yard_add_string(out, NULL, yard_default_profile.name);
        yard_snapshot_each(snapshot, lists[i].kind, put_name,
                           &(name_list){out, false, lists[i].are_ramps});
        yard_end_array(out);
    }
    yard_begin_array(out, "inactive");
    for (size_t i = 0; i < YARD_COUNT_OF(lists); i++)
        yard_snapshot_each(snapshot, lists[i].kind, put_name,
                           &(name_list){out, true, lists[i].are_ramps});
    yard_end_array(out);
}

static void put_info(yard_job *job, yard_text *out)
{
    yard_rect bounds = yard_snapshot_bounds(job->world.snapshot);
    yard_add_integer(out, "width", bounds.width);
    yard_add_integer(out, "height", bounds.height);
    yard_add_integer(out, "floors", yard_snapshot_floors(job->world.snapshot));
    yard_add_numbers(out, "origin", (double[]){bounds.x, bounds.y}, 2);
    yard_add_grid(job, out);
    yard_frame frame = yard_snapshot_frame(job->world.snapshot);
    yard_add_exact_number(out, "cell_size", frame.cell_size);
    yard_add_exact_point(out, "offset", frame.offset);
    const yard_up up = yard_snapshot_up(job->world.snapshot);
    yard_add_flag(out, "heights", up != YARD_NO_HEIGHTS);
    if (up)
        yard_add_string(out, "up", up == YARD_UP_Z ? "z" : "y");
    if (out->world)
        yard_add_rect(out, "region", bounds);
    put_features(job->world.snapshot, out);
    if (job->world.ttl_ms)
        yard_add_integer(out, "ttl_ms", (int64_t)job->world.ttl_ms);
}

const yard_op yard_op_info = {
    .options = {"info", "Describes a world.", .base = &yard_world_job},
    .has_no_nav = true,
    .has_no_unit = true,
    .put_fields = put_info,
};
