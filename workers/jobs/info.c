/* `info`: what a world has. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "workers/jobs/op.h"

typedef struct {
    yard_text *out;
    bool only_inactive;
} name_list;

static bool put_name(void *context, const yard_feature *feature)
{
    const name_list *list = context;
    bool is_listed_already = feature->traits.kind == YARD_PROFILE &&
                             strcmp(feature->name, yard_default_profile.name) == 0;
    if (!is_listed_already && (!list->only_inactive || feature->traits.is_off))
        yard_add_string(list->out, NULL, feature->name);
    return true;
}

static void put_features(const yard_snapshot *snapshot, yard_text *out)
{
    static const struct {
        yard_feature_kind kind;
        const char *key;
    } lists[] = {{YARD_PROFILE, "profiles"},
                 {YARD_AREA, "areas"},
                 {YARD_LINK, "links"},
                 {YARD_FENCE, "fences"}};
    for (size_t i = 0; i < YARD_COUNT_OF(lists); i++) {
        yard_begin_array(out, lists[i].key);
        if (lists[i].kind == YARD_PROFILE)
            yard_add_string(out, NULL, yard_default_profile.name);
        yard_snapshot_each(snapshot, lists[i].kind, put_name, &(name_list){out, false});
        yard_end_array(out);
    }
    yard_begin_array(out, "inactive");
    for (size_t i = 0; i < YARD_COUNT_OF(lists); i++)
        yard_snapshot_each(snapshot, lists[i].kind, put_name, &(name_list){out, true});
    yard_end_array(out);
}

/* With the fewest digits that read back as the same number, since positions are scaled by it. */
static void add_exact(yard_text *out, const char *key, double number)
{
    char text[32];
    int digits = 15;
    do
        snprintf(text, sizeof text, "%.*g", digits, number);
    while (strtod(text, NULL) != number && ++digits <= 17);
    char *comma = strchr(text, ','); /* in the locale of a program that links the engine */
    if (comma)
        *comma = '.';
    yard_add_json(out, key, yard_bytes_of(text));
}

static void put_frame(yard_frame frame, yard_text *out)
{
    add_exact(out, "cell_size", frame.cell_size);
    yard_begin_array(out, "offset");
    add_exact(out, NULL, frame.offset.x);
    add_exact(out, NULL, frame.offset.y);
    yard_end_array(out);
}

static void put_info(yard_job *job, yard_text *out)
{
    yard_rect bounds = yard_snapshot_bounds(job->world.snapshot);
    yard_add_integer(out, "width", bounds.width);
    yard_add_integer(out, "height", bounds.height);
    yard_add_cell(out, "origin", (yard_absolute_cell){bounds.x, bounds.y});
    yard_add_grid(job, out);
    put_frame(yard_snapshot_frame(job->world.snapshot), out);
    put_features(job->world.snapshot, out);
    if (job->world.ttl_ms)
        yard_add_integer(out, "ttl_ms", (int64_t)job->world.ttl_ms);
}

const yard_op yard_op_info = {
    .options = {"info", "Describes a world.", .base = &yard_world_job},
    .has_no_nav = true,
    .put_fields = put_info,
};
