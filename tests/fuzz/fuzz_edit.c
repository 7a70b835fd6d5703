/* Each line of the input is an edit. What follows a tab in it is the entry's data. */
#include "tests/fuzz/partition.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    yard_offline *offline = small_partition();
    char *text = strndup((const char *)data, size);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        const char *body = strsep(&line, "\t");
        check_reply(yard_offline_edit(offline, body, line, line ? strlen(line) : 0));
    }
    check_reply(yard_offline_job(offline, "{\"op\":\"worlds\"}"));
    free(text);
    yard_offline_destroy(offline);
    return 0;
}
