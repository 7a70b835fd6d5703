/* `diff`: where a world has changed for a profile, so that a game can tell which routes are stale.
 */
#include "maps/nav/diff/diff.h"

#include <stdlib.h>

#include "workers/jobs/op.h"

typedef struct {
    yard_id since;
    yard_diff found;
} request;

static const yard_option_row rows[] = {
    {"since", YARD_OPTION_ID, YARD_MEMBER(request, since), .help = "the version to compare with",
     .required = true},
};

static const yard_id *since_of(const yard_job *job)
{
    return &((const request *)job->request)->since;
}

static bool compare(yard_job *job, yard_searcher *searcher)
{
    (void)searcher;
    yard_diff *found = &((request *)job->request)->found;
    const yard_snapshot *now = job->world.snapshot;
    if (!job->earlier)
        return yard_job_check(
            job, yard_diff_add_all(found, yard_snapshot_bounds(now), yard_snapshot_floors(now)));
    /* A profile that is new, or that only the job's changes define, is taken as it is now. */
    const yard_feature *profile = yard_snapshot_profile(job->earlier, job->profile->name);
    yard_diff_side before = {job->earlier, profile ? profile : job->profile};
    yard_diff_side after = {now, job->profile};
    bool has_positions = yard_job_units(job) != NULL;
    return yard_job_check(job, yard_diff_find(before, after, has_positions, job->spec.stop, found));
}

static void put_diff(yard_job *job, yard_text *out)
{
    const yard_diff *found = &((const request *)job->request)->found;
    /* A game may still hold paths on floors that the world has lost. */
    const bool has_floors = yard_snapshot_floors(job->world.snapshot) > 1 ||
                            (job->earlier && yard_snapshot_floors(job->earlier) > 1);
    yard_begin_array(out, "rects");
    for (size_t i = 0; i < found->rects.count; i++) {
        yard_begin_array(out, NULL);
        yard_add_rect_items(out, found->rects.items[i].cells);
        if (has_floors)
            yard_add_integer(out, NULL, found->rects.items[i].floor);
        yard_end_array(out);
    }
    yard_end_array(out);
    yard_add_flag(out, "cheaper", found->is_cheaper);
}

static void release(yard_job *job)
{
    free(((request *)job->request)->found.rects.items);
}

const yard_op yard_op_diff = {
    .options = {"diff", "Says where a world has changed since a version.", sizeof(request),
                YARD_ROWS(rows), .base = &yard_world_job},
    .has_no_nav = true,
    .since = since_of,
    .prepare = compare,
    .put_fields = put_diff,
    .release = release,
};
