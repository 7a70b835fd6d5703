/* `worlds`: what there is. */
#include "workers/jobs/op.h"

enum { USUAL_PAGE = 100, LARGEST_PAGE = 1000 };

typedef struct {
    yard_name prefix, cursor;
    int64_t limit;
    yard_world_list found; /* one more than the page, if there is another */
} page;

static bool read_start_of_name(yard_json value, yard_name *start)
{
    bool is_empty = json_is_string(value.value) && json_string_length(value.value) == 0;
    return is_empty || yard_json_name(value, start);
}

static bool read_worlds(yard_job *job, const yard_json *body)
{
    page *asked = job->request;
    asked->limit = USUAL_PAGE;
    return read_start_of_name(yard_json_at(body, "prefix"), &asked->prefix) &&
           read_start_of_name(yard_json_at(body, "cursor"), &asked->cursor) &&
           yard_json_integer(yard_json_at(body, "limit"), 1, LARGEST_PAGE, &asked->limit);
}

static bool find_worlds(yard_job *job, yard_searcher *searcher)
{
    (void)searcher;
    page *asked = job->request;
    size_t limit = (size_t)asked->limit;
    if (!yard_replica_list(job->site->replica, asked->prefix.text, asked->cursor.text, limit + 1,
                           job->entry.stream_id.ms, &asked->found))
        return yard_job_fail_with(job, YARD_ERR_NOMEM);
    job->item_count = asked->found.count < limit ? asked->found.count : limit;
    job->items_per_slice = LARGEST_PAGE;
    return true;
}

static bool put_world(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    (void)searcher;
    const yard_named_world *listed = &((const page *)job->request)->found.items[item];
    yard_put(out, "{");
    yard_put_world(out, listed->name.text, listed->world.version);
    yard_put(out, "}");
    return true;
}

static void put_cursor(yard_job *job, yard_text *out)
{
    const yard_world_list *found = &((const page *)job->request)->found;
    if (found->count > job->item_count) {
        yard_put(out, ",\"cursor\":");
        yard_put_string(out, yard_bytes_of(found->items[job->item_count - 1].name.text));
    }
}

static void release_page(yard_job *job)
{
    yard_world_list_clear(&((page *)job->request)->found);
}

const yard_op yard_op_worlds = {
    .name = "worlds",
    .fields = "op prefix cursor limit deadline_ms",
    .needed = "",
    .request_size = sizeof(page),
    .list_name = "worlds",
    .read = read_worlds,
    .prepare = find_worlds,
    .put_item = put_world,
    .put_fields = put_cursor,
    .release = release_page,
};
