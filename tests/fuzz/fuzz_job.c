/* What follows a NUL in the input is the entry's data. */
#include "tests/fuzz/partition.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static yard_engine *engine;
    if (!engine)
        engine = small_partition();
    char *body = strndup((const char *)data, size);
    size_t skipped = strlen(body) + 1;
    check_reply(skipped < size
                    ? yard_engine_job_with_data(engine, body, data + skipped, size - skipped)
                    : yard_engine_job(engine, body));
    free(body);
    return 0;
}
