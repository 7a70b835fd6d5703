#include "tests/fuzz/partition.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static yard_offline *offline;
    if (!offline)
        offline = small_partition();
    char *body = strndup((const char *)data, size);
    check_reply(yard_offline_job(offline, body));
    free(body);
    return 0;
}
