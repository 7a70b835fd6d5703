#include "workers/jobs/job.h"

#include <stdlib.h>

#include "maps/base/meter.h"
#include "workers/jobs/place.h"

void yard_job_init(yard_job *job, yard_job_site *site, const yard_entry *entry)
{
    *job = (yard_job){
        .site = site, .entry = *entry, .profile_name = {"default"}, .deadline_ms = UINT64_MAX};
}

bool yard_job_begin(yard_job *job, const char *profile_name)
{
    enum { MAX_QUICK_ITEMS = 2 };
    const yard_op *op = job->op;
    job->has_begun = true;
    const yard_option_row *first = op->options.rows;
    bool has_list = first && first->items;
    if (has_list)
        job->item_count = *(const size_t *)((const char *)job->request + first->count.offset);
    job->items_per_slice = op->items_per_slice ? op->items_per_slice : 1;
    job->is_quick = op->has_quick_items && job->item_count <= MAX_QUICK_ITEMS;
    if (!job->world.snapshot)
        return true;
    job->profile = yard_snapshot_profile(job->world.snapshot, profile_name);
    if (!job->profile)
        return yard_job_refuse(job, YARD_UNKNOWN_PROFILE, "profile: \"%s\" has no profile \"%s\"",
                               job->world_name.text, profile_name);
    job->needs_nav = !op->has_no_nav && (!has_list || job->item_count > 0);
    if (op->begin)
        op->begin(job);
    job->spec.profile = job->profile;
    job->spec.is_transient = job->changes.count > 0;
    job->spec.stop = (yard_stop){yard_job_should_stop, job};
    return !op->check || op->check(job);
}

bool yard_job_builds_on(const yard_job *job, yard_nav_spec *spec)
{
    if (job->failed || job->awaits_edits || !job->world.snapshot)
        return false;
    *spec = job->spec;
    if (job->needs_nav)
        return true;
    /* Its own changes may add its profile, and the default one then stands for it. */
    *spec = (yard_nav_spec){.profile =
                                yard_snapshot_profile(job->world.snapshot, job->profile_name.text)};
    return job->changes.count > 0 || job->op == &yard_op_formation;
}

bool yard_job_is_quick(const yard_job *job)
{
    if (job->failed)
        return true;
    return job->is_quick &&
           (!job->needs_nav ||
            yard_nav_look_for(job->site->cache, job->world.snapshot, job->spec) == YARD_NAV_READY);
}

/* On a fork, so that the cache does not take the result for the world's next version. */
static bool apply_what_if(yard_job *job)
{
    if (job->changes.count == 0 || job->has_begun)
        return true;
    yard_snapshot *fork;
    if (yard_snapshot_fork(job->world.snapshot, &fork) != YARD_OK)
        return yard_job_check(job, YARD_ERR_NOMEM);
    yard_snapshot_release(job->world.snapshot);
    job->world.snapshot = fork;
    yard_fault fault;
    if (!yard_changes_apply_until(&job->changes, (yard_stop){yard_job_should_stop, job},
                                  &job->world.snapshot, &fault))
        return yard_job_fail(job, &fault);
    return yard_job_begin(job, job->profile_name.text);
}

bool yard_job_wants_nav(yard_job *job)
{
    return yard_job_may_go_on(job) && apply_what_if(job) && job->needs_nav && !job->nav;
}

bool yard_job_open(yard_job *job, yard_searcher *searcher)
{
    yard_searcher_set_stop_check(searcher, yard_job_should_stop, job);
    if (yard_job_wants_nav(job) &&
        !yard_job_check(job,
                        yard_nav_open(job->site->cache, job->world.snapshot, job->spec, &job->nav)))
        return false;
    return yard_job_may_go_on(job) && (!yard_job_units(job) || yard_job_place_units(job)) &&
           (!job->op->prepare || job->op->prepare(job, searcher));
}

void yard_job_prepare(yard_job *job, yard_searcher *searcher)
{
    if (!yard_job_open(job, searcher))
        return;
    size_t count = (job->item_count + job->items_per_slice - 1) / job->items_per_slice;
    job->slices = calloc(count + 1, sizeof *job->slices);
    if (job->slices)
        job->slice_count = count;
    else
        yard_job_check(job, YARD_ERR_NOMEM);
}

static bool has_floors(const yard_job *job)
{
    return job->world.snapshot && yard_snapshot_floors(job->world.snapshot) > 1;
}

void yard_job_run_slice(yard_job *job, size_t slice, yard_searcher *searcher)
{
    yard_searcher_set_stop_check(searcher, yard_job_should_stop, job);
    /* Written here and stored at the end, since neighbouring slices share a cache line. */
    yard_text out = {.world = yard_job_units(job), .has_floors = has_floors(job)};
    size_t first = slice * job->items_per_slice;
    for (size_t item = first; item < first + job->items_per_slice && item < job->item_count;
         item++) {
        if (!yard_job_may_go_on(job) || !job->op->put_item(job, item, searcher, &out) ||
            out.bytes.count > YARD_MAX_REPLY_BYTES)
            break;
    }
    if (out.out_of_memory)
        yard_job_check(job, YARD_ERR_NOMEM);
    if (atomic_fetch_add(&job->reply_bytes, out.bytes.count) + out.bytes.count >
        YARD_MAX_REPLY_BYTES)
        yard_job_refuse(
            job, YARD_TOO_LARGE,
            "the reply would be over %d bytes; ask for less at a time, or for shorter output",
            YARD_MAX_REPLY_BYTES);
    job->slices[slice] = out;
}

static void put_success(yard_job *job)
{
    enum { ROOM_AROUND_ITEMS = 256 };
    yard_text *reply = &job->reply;
    reply->world = yard_job_units(job);
    reply->has_floors = has_floors(job);
    reply->out_of_memory = !YARD_RESERVE(reply->bytes, job->reply_bytes + ROOM_AROUND_ITEMS);
    yard_put_opening(reply, job->entry.id);
    yard_add_string(reply, "status", "ok");
    if (job->world.snapshot) {
        yard_add_string(reply, "world", job->world_name.text);
        yard_add_id(reply, "version", job->world.version);
    }
    if (job->world.snapshot && reply->world)
        yard_add_string(reply, "coordinates", "world");
    if (job->op->list_name) {
        /* These say what a third number means. */
        if (reply->has_floors)
            yard_add_integer(reply, "floors", yard_snapshot_floors(job->world.snapshot));
        if (reply->world && reply->world->up)
            yard_add_string(reply, "up", reply->world->up == YARD_UP_Z ? "z" : "y");
        yard_begin_array(reply, job->op->list_name);
        for (size_t slice = 0; slice < job->slice_count; slice++) {
            yard_add_json(reply, NULL, yard_text_bytes(&job->slices[slice]));
            yard_meter_only(job->spec.stop, job->slices[slice].bytes.count);
        }
        yard_end_array(reply);
    }
    if (job->op->put_fields)
        job->op->put_fields(job, reply);
    yard_end_object(reply);
    reply->world = NULL; /* the reply outlives the job */
    if (reply->out_of_memory)
        yard_job_check(job, YARD_ERR_NOMEM);
}

void yard_job_conclude(yard_job *job)
{
    if (!job->failed)
        put_success(job);
    for (size_t slice = 0; slice < job->slice_count; slice++)
        yard_text_free(&job->slices[slice]);
    free(job->slices);
    if (job->request && job->op->release)
        job->op->release(job);
    if (job->request)
        yard_table_release(&job->op->options, job->request);
    free(job->request);
    free(job->units.unplaced.items);
    yard_nav_close(job->nav);
    yard_snapshot_release(job->world.snapshot);
    yard_snapshot_release(job->earlier);
    yard_changes_clear(&job->changes);
    if (job->failed) {
        yard_text_free(&job->reply);
        yard_put_opening(&job->reply, job->entry.id);
        yard_put_error_outcome(&job->reply, &job->fault);
    }
}

void yard_job_rewind(yard_job *job)
{
    yard_text_free(&job->reply);
    yard_job fresh;
    yard_job_init(&fresh, job->site, &job->entry);
    fresh.deadline_ms = job->deadline_ms;
    /* Other threads may be using the members before it. */
    size_t kept = offsetof(yard_job, request);
    memcpy((char *)job + kept, (const char *)&fresh + kept, sizeof fresh - kept);
}

void yard_job_complete(yard_job *job, yard_searcher *searcher)
{
    yard_job_prepare(job, searcher);
    for (size_t slice = 0; slice < job->slice_count; slice++)
        yard_job_run_slice(job, slice, searcher);
    yard_job_conclude(job);
}
