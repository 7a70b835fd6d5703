#include "tests/fuzz/partition.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static yard_engine *engine;
    if (!engine)
        engine = small_partition();
    char *body = strndup((const char *)data, size);
    check_reply(yard_engine_job(engine, body));
    free(body);
    return 0;
}
