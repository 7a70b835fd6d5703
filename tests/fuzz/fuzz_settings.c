#include <stdlib.h>

#include "config/file.h"
#include "config/settings.h"
#include "queue/url.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    yard_settings settings = {0};
    yard_settings_error error = {0};
    if (!yard_settings_read_text("folder/settings.yaml", data, size, &settings, &error) &&
        !error.text[0])
        abort();
    yard_url url;
    const char *why;
    if (settings.redis)
        yard_url_parse(settings.redis, &url, &why);
    yard_settings_clear(&settings);
    return 0;
}
