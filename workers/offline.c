#include "workers/offline.h"

#include <stdlib.h>

#include "workers/clock.h"
#include "workers/jobs/job.h"
#include "workers/replica/edit.h"

struct yard_offline {
    yard_store store;
    void *last_field;
    size_t last_field_size;
    yard_replica replica;
    yard_job_site site;
    yard_searcher *searcher;
    yard_text outcome, reply;
};

static bool grant(yard_store *store, const yard_shelf_name *name, yard_shelf_terms terms,
                  yard_shelf_answer *answer, yard_fault *fault)
{
    (void)store, (void)name, (void)terms, (void)fault;
    *answer = YARD_SHELF_GRANTED;
    return true;
}

static bool keep_as_last(yard_store *store, const yard_shelf_name *name, yard_shelf_terms terms,
                         void *bytes, yard_fault *fault)
{
    (void)name, (void)fault;
    yard_offline *offline = (yard_offline *)store;
    free(offline->last_field);
    offline->last_field = bytes;
    offline->last_field_size = terms.bytes;
    return true;
}

yard_offline *yard_offline_create(yard_cache_options cache_options)
{
    yard_offline *offline = calloc(1, sizeof *offline);
    if (!offline)
        return NULL;
    yard_replica_init(&offline->replica);
    offline->site.replica = &offline->replica;
    offline->store = (yard_store){"offline", grant, keep_as_last, NULL, UINT64_MAX};
    offline->site.store = &offline->store;
    offline->site.fields = yard_field_cache_create(cache_options.budget_bytes);
    offline->searcher = yard_searcher_create();
    if (offline->searcher && offline->site.fields &&
        yard_cache_create(cache_options, &offline->site.cache) == YARD_OK)
        return offline;
    yard_offline_destroy(offline);
    return NULL;
}

void yard_offline_destroy(yard_offline *offline)
{
    if (!offline)
        return;
    free(offline->last_field);
    yard_field_cache_destroy(offline->site.fields);
    yard_cache_destroy(offline->site.cache);
    yard_searcher_destroy(offline->searcher);
    yard_replica_destroy(&offline->replica);
    yard_text_free(&offline->outcome);
    yard_text_free(&offline->reply);
    free(offline);
}

static yard_offline_reply reply_of(const yard_offline *offline, bool ok)
{
    yard_bytes json = yard_text_bytes(&offline->reply);
    return offline->reply.out_of_memory ? (yard_offline_reply){0}
                                        : (yard_offline_reply){ok, json.at, json.size};
}

yard_offline_reply yard_offline_edit(yard_offline *offline, const char *body, const void *data,
                                     size_t data_size)
{
    yard_entry entry = {.stream_id = {offline->replica.last.ms + 1, 0},
                        .id = yard_bytes_of("1"),
                        .body = yard_bytes_of(body),
                        .data = {data, data_size}};
    yard_fault fault;
    yard_edit_result result =
        yard_edit_apply(&offline->replica, &entry, false, &offline->outcome, &fault);
    yard_text_clear(&offline->reply);
    yard_put_opening(&offline->reply, entry.id);
    if (result == YARD_EDIT_IMPOSSIBLE)
        yard_put_error_outcome(&offline->reply, &fault);
    else
        yard_put_bytes(&offline->reply, yard_text_bytes(&offline->outcome));
    return reply_of(offline, result == YARD_EDIT_APPLIED);
}

yard_offline_reply yard_offline_job(yard_offline *offline, const char *body)
{
    yard_entry entry = {
        .stream_id = offline->replica.last, .id = yard_bytes_of("1"), .body = yard_bytes_of(body)};
    offline->site.clock_offset_us = (int64_t)(entry.stream_id.ms * 1000 - yard_clock_us());
    yard_job job;
    yard_job_init(&job, &offline->site, &entry);
    yard_job_read(&job);
    yard_job_complete(&job, offline->searcher);
    yard_text_free(&offline->reply);
    offline->reply = job.reply;
    return reply_of(offline, !job.failed);
}

void *yard_offline_take_field(yard_offline *offline, size_t *size)
{
    void *field = offline->last_field;
    *size = offline->last_field_size;
    offline->last_field = NULL;
    return field;
}
