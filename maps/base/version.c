#include "maps/base/version.h"

#include <string.h>

bool yard_id_parse(yard_bytes text, yard_id *id)
{
    const char *dash = text.at ? memchr(text.at, '-', text.size) : NULL;
    if (!dash)
        return false;
    size_t before = (size_t)(dash - text.at);
    return yard_number_parse((yard_bytes){text.at, before}, &id->ms) &&
           yard_number_parse((yard_bytes){dash + 1, text.size - before - 1}, &id->sequence);
}

const char *yard_id_format(yard_id id, char text[YARD_ID_TEXT_SIZE])
{
    size_t length = yard_number_format(id.ms, text);
    text[length++] = '-';
    length += yard_number_format(id.sequence, text + length);
    text[length] = '\0';
    return text;
}

int yard_id_compare(yard_id a, yard_id b)
{
    if (a.ms != b.ms)
        return a.ms < b.ms ? -1 : 1;
    return (a.sequence > b.sequence) - (a.sequence < b.sequence);
}
