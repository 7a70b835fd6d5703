/* `worlds`: what there is. */
#include "workers/jobs/op.h"

enum { MAX_PAGE = 1000 };

typedef struct {
    yard_name prefix, cursor;
    int64_t limit;
    yard_world_list found; /* one more than the page, if there is another */
} page;

#define IN(member) YARD_MEMBER(page, member)

static const yard_option_row rows[] = {
    {"prefix", YARD_OPTION_NAME_OR_EMPTY, IN(prefix), .help = "only names that begin with this"},
    {"cursor", YARD_OPTION_NAME_OR_EMPTY, IN(cursor), .help = "from the reply with the last page"},
    {"limit", YARD_OPTION_INTEGER, IN(limit), .help = "how many worlds a page holds", .min = 1,
     .max = MAX_PAGE, .default_value = 100},
};

static bool find_worlds(yard_job *job, yard_searcher *searcher)
{
    (void)searcher;
    page *asked = job->request;
    size_t limit = (size_t)asked->limit;
    if (!yard_replica_list(job->site->replica, asked->prefix.text, asked->cursor.text, limit + 1,
                           job->entry.stream_id.ms, &asked->found))
        return yard_job_fail_with(job, YARD_ERR_NOMEM);
    job->item_count = asked->found.count < limit ? asked->found.count : limit;
    return true;
}

static bool put_world(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    (void)searcher;
    const yard_named_world *listed = &((const page *)job->request)->found.items[item];
    yard_begin_object(out, NULL);
    yard_add_string(out, "world", listed->name.text);
    yard_add_id(out, "version", listed->world.version);
    yard_end_object(out);
    return true;
}

static void put_cursor(yard_job *job, yard_text *out)
{
    const yard_world_list *found = &((const page *)job->request)->found;
    if (found->count > job->item_count)
        yard_add_string(out, "cursor", found->items[job->item_count - 1].name.text);
}

static void release_page(yard_job *job)
{
    yard_world_list_clear(&((page *)job->request)->found);
}

const yard_op yard_op_worlds = {
    .options = {"worlds", "Lists worlds, in pages.", sizeof(page), YARD_ROWS(rows),
                .base = &yard_partition_job},
    .list_name = "worlds",
    .items_per_slice = MAX_PAGE,
    .prepare = find_worlds,
    .put_item = put_world,
    .put_fields = put_cursor,
    .release = release_page,
};
