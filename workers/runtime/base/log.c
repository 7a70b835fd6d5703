#include "workers/runtime/base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "workers/protocol/text.h"

static void put_time(yard_text *line)
{
    struct timespec now;
    struct tm calendar;
    char text[48];
    clock_gettime(CLOCK_REALTIME, &now);
    size_t length = strftime(text, sizeof text, "time=%FT%T", gmtime_r(&now.tv_sec, &calendar));
    snprintf(text + length, sizeof text - length, ".%03dZ", (int)(now.tv_nsec / 1000000));
    yard_put(line, text);
}

static void put_field(yard_text *line, const char *key, const char *value)
{
    yard_put(line, " ");
    yard_put(line, key);
    yard_put(line, "=");
    yard_put_string(line, yard_bytes_of(value));
}

void yard_log(const yard_logger *logger, yard_log_level level, const char *event, ...)
{
    static const char *const levels[] = {" level=debug", " level=info", " level=warn",
                                         " level=error"};
    if (level < logger->min)
        return;
    yard_text line = {0};
    put_time(&line);
    yard_put(&line, levels[level]);
    put_field(&line, "event", event);
    va_list pairs;
    va_start(pairs, event);
    for (const char *key; (key = va_arg(pairs, const char *));)
        put_field(&line, key, va_arg(pairs, const char *));
    va_end(pairs);
    yard_put(&line, "\n");
    fputs(line.out_of_memory ? event : yard_text_bytes(&line).at, stderr);
    yard_text_free(&line);
}

yard_log_digits yard_log_number(unsigned long long number)
{
    yard_log_digits digits = {0};
    yard_number_format(number, digits.text);
    return digits;
}
