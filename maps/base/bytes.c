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

static size_t digit_count(uint64_t number)
{
    static const uint64_t powers[] = {0,
                                      10U,
                                      100U,
                                      1000U,
                                      10000U,
                                      100000U,
                                      1000000U,
                                      10000000U,
                                      100000000U,
                                      1000000000U,
                                      10000000000U,
                                      100000000000U,
                                      1000000000000U,
                                      10000000000000U,
                                      100000000000000U,
                                      1000000000000000U,
                                      10000000000000000U,
                                      100000000000000000U,
                                      1000000000000000000U,
                                      10000000000000000000U};
    /* 1233 / 4096 is just under log10(2), so this is the count or one less. */
    size_t estimate = (size_t)(64 - __builtin_clzll(number | 1)) * 1233 >> 12;
    return estimate + (number >= powers[estimate]);
}

size_t yard_number_format(uint64_t number, char *text)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    size_t length = digit_count(number);
    /* Two at a time, since each division waits for the last. */
    size_t left = length;
    for (; left >= 2; left -= 2, number /= 100)
        memcpy(text + left - 2, pairs + 2 * (number % 100), 2);
    if (left > 0)
        text[0] = (char)('0' + number);
    return length;
}
