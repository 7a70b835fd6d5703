#include "queue/reply_filter.h"

#include <string.h>

enum { LINE_END_BYTES = 2 };

void yard_reply_filter_reset(yard_reply_filter *filter)
{
    filter->string_left = filter->from = filter->to = 0;
    filter->is_withholding = false;
}

static void pass_over_string(yard_reply_filter *filter)
{
    size_t size = filter->to - filter->from;
    size = size < filter->string_left ? size : filter->string_left;
    filter->from += size;
    filter->string_left -= size;
}

/* In RESP 2 all is lines, except that "$N" is followed by N bytes and a line end. */
static size_t bytes_after(yard_bytes line)
{
    uint64_t length;
    bool has_string =
        line.size > 1 + LINE_END_BYTES && line.at[0] == '$' &&
        yard_number_parse((yard_bytes){line.at + 1, line.size - 1 - LINE_END_BYTES}, &length);
    return has_string ? length + LINE_END_BYTES : 0;
}

yard_bytes yard_reply_filter_next(yard_reply_filter *filter)
{
    if (filter->is_withholding)
        pass_over_string(filter);
    filter->is_withholding &= filter->string_left > 0;
    size_t start = filter->from;
    while (!filter->is_withholding) {
        pass_over_string(filter);
        char *line = filter->bytes + filter->from;
        const char *last = memchr(line, '\n', filter->to - filter->from);
        if (!last)
            break;
        size_t line_size = (size_t)(last + 1 - line);
        size_t size = bytes_after((yard_bytes){line, line_size});
        if (size > YARD_ALWAYS_KEPT_BYTES && filter->from > start)
            break;
        if (size > YARD_ALWAYS_KEPT_BYTES && filter->is_limited) {
            filter->is_withholding = size > filter->allowance;
            if (filter->is_withholding)
                line[0] = ':';
            else
                filter->allowance -= size;
        }
        filter->from += line_size;
        filter->string_left = size;
    }
    return (yard_bytes){filter->bytes + start, filter->from - start};
}

size_t yard_reply_filter_make_room(yard_reply_filter *filter)
{
    filter->to -= filter->from;
    memmove(filter->bytes, filter->bytes + filter->from, filter->to);
    filter->from = 0;
    return sizeof filter->bytes - filter->to;
}
