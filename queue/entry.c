#include "queue/entry.h"

#include <string.h>

const char *yard_stream_name(yard_stream stream)
{
    static const char *const names[] = {
        [YARD_STREAM_EDITS] = "edits", [YARD_STREAM_JOBS] = "jobs", [YARD_STREAM_BULK] = "bulk"};
    return names[stream];
}

yard_bytes yard_bytes_of(const char *text)
{
    return (yard_bytes){text, strlen(text)};
}

bool yard_bytes_are(yard_bytes bytes, const char *text)
{
    return bytes.at && bytes.size == strlen(text) && memcmp(bytes.at, text, bytes.size) == 0;
}

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

bool yard_name_valid(yard_bytes name)
{
    if (name.size < 1 || name.size > YARD_MAX_NAME)
        return false;
    for (size_t i = 0; i < name.size; i++) {
        char letter = name.at[i];
        bool alphabetic = (letter >= 'A' && letter <= 'Z') || (letter >= 'a' && letter <= 'z');
        if (!alphabetic && !is_digit(letter) && (letter == '\0' || !strchr("._-:/", letter)))
            return false;
    }
    return true;
}

const char *yard_partition_name_fault(const char *name)
{
    return yard_name_valid(yard_bytes_of(name)) ? NULL : "a partition's name is " YARD_NAME_RULE;
}

bool yard_number_parse(yard_bytes text, uint64_t *number)
{
    *number = 0;
    for (size_t i = 0; i < text.size; i++)
        if (!is_digit(text.at[i]) || __builtin_mul_overflow(*number, 10U, number) ||
            __builtin_add_overflow(*number, (unsigned)(text.at[i] - '0'), number))
            return false;
    return text.size > 0;
}

size_t yard_number_format(uint64_t number, char *text)
{
    size_t length = 1;
    for (uint64_t rest = number; rest >= 10; rest /= 10)
        length++;
    for (size_t i = length; i-- > 0; number /= 10)
        text[i] = (char)('0' + number % 10);
    return length;
}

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
