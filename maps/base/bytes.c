#include "maps/base/bytes.h"

#include <string.h>

yard_bytes yard_bytes_of(const char *text)
{
    return (yard_bytes){text, strlen(text)};
}

bool yard_bytes_are(yard_bytes bytes, const char *text)
{
    return bytes.at && bytes.size == strlen(text) && memcmp(bytes.at, text, bytes.size) == 0;
}

bool yard_bytes_begin_with(yard_bytes bytes, const char *start)
{
    return bytes.at && bytes.size >= strlen(start) && memcmp(bytes.at, start, strlen(start)) == 0;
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
    enum { MAX_DIGITS = 20 };
    size_t length = 1;
    for (uint64_t power = 10; number >= power && ++length < MAX_DIGITS;)
        power *= 10;
    /* Two at a time, since each division waits for the last. */
    size_t left = length;
    for (; left >= 2; left -= 2, number /= 100) {
        unsigned pair = (unsigned)(number % 100);
        text[left - 2] = (char)('0' + pair / 10);
        text[left - 1] = (char)('0' + pair % 10);
    }
    if (left > 0)
        text[0] = (char)('0' + number);
    return length;
}
