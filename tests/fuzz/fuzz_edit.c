/* Each line of the input is an edit. What follows a tab in it is the entry's data. */
#include "tests/fuzz/partition.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    yard_engine *engine = small_partition();
    char *text = strndup((const char *)data, size);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        const char *body = strsep(&line, "\t");
        check_reply(yard_engine_edit(engine, body, line, line ? strlen(line) : 0));
    }
    check_reply(yard_engine_job(engine, "{\"op\":\"worlds\"}"));
    free(text);
    yard_engine_destroy(engine);
    return 0;
}
