/* `worlds`: the names and versions of the worlds, a page at a time. */
#include "workers/jobs/op.h"

enum { MAX_PAGE = 1000 };

typedef struct {
    yard_name prefix, cursor;
    size_t limit;
} page;

#define IN(member) YARD_MEMBER(page, member)

static const yard_option_row rows[] = {
    {"prefix", YARD_OPTION_NAME_OR_EMPTY, IN(prefix), .help = "only names that begin with this"},
    {"cursor", YARD_OPTION_NAME_OR_EMPTY, IN(cursor), .help = "from the reply with the last page"},
    {"limit", YARD_OPTION_INTEGER, IN(limit), .help = "how many worlds a page holds", .min = 1,
     .max = MAX_PAGE, .default_value = 100},
};

static void put_page(yard_job *job, yard_text *out)
{
    const page *asked = job->request;
    yard_world_list found = {0}; /* one more than the page, if there is another */
    if (!yard_replica_list(job->site->replica, asked->prefix.text, asked->cursor.text,
                           asked->limit + 1, job->entry.stream_id.ms, &found))
        yard_job_check(job, YARD_ERR_NOMEM);
    job->item_count = found.count < asked->limit ? found.count : asked->limit;
    yard_begin_array(out, "worlds");
    for (size_t i = 0; i < job->item_count; i++) {
        yard_begin_object(out, NULL);
        yard_add_string(out, "world", found.items[i].name.text);
        yard_add_id(out, "version", found.items[i].world.version);
        yard_end_object(out);
    }
    yard_end_array(out);
    if (found.count > asked->limit)
        yard_add_string(out, "cursor", found.items[asked->limit - 1].name.text);
    yard_world_list_clear(&found);
}

const yard_op yard_op_worlds = {
    .options = {"worlds", "Lists worlds, in pages.", sizeof(page), YARD_ROWS(rows),
                .base = &yard_partition_job},
    .put_fields = put_page,
};
