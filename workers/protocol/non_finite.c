#include "workers/protocol/non_finite.h"

#include <jansson.h>

#include "maps/base/scheduler.h"
#include "workers/protocol/json.h"

static bool is_non_finite(yard_bytes token)
{
    enum { NON_FINITE_WORDS = 3, DIGITS_THAT_FIT = 18 };
    if (yard_word_index("NaN Infinity -Infinity", token) < NON_FINITE_WORDS)
        return true;
    if (token.size <= DIGITS_THAT_FIT && !memchr(token.at, 'e', token.size) &&
        !memchr(token.at, 'E', token.size))
        return false;
    json_error_t error;
    json_auto_t *value = json_loadb(token.at, token.size, JSON_DECODE_ANY, &error);
    return !value && json_error_code(&error) == json_error_numeric_overflow;
}

static bool is_separator(char letter)
{
    return strchr("[]{},:\" \t\r\n", letter);
}

/* A string, a separator, or a run of other characters. */
static yard_bytes token_at(yard_bytes body, size_t start)
{
    size_t end = start + 1;
    if (body.at[start] == '"') {
        while (end < body.size && body.at[end] != '"')
            end += body.at[end] == '\\' ? 2 : 1;
        end = end < body.size ? end + 1 : body.size;
    } else if (!is_separator(body.at[start])) {
        while (end < body.size && !is_separator(body.at[end]))
            end++;
    }
    return (yard_bytes){body.at + start, end - start};
}

void yard_put_non_finite_as_null(yard_text *copy, yard_bytes body)
{
    enum { TOKENS_BETWEEN_YIELDS = 256 };
    for (size_t start = 0, count = 1; start < body.size && !copy->out_of_memory; count++) {
        yard_bytes token = token_at(body, start);
        bool is_replaced = !is_separator(token.at[0]) && is_non_finite(token);
        yard_put_bytes(copy, is_replaced ? yard_bytes_of("null") : token);
        start += token.size;
        if (count % TOKENS_BETWEEN_YIELDS == 0)
            yard_scheduler_yield();
    }
}
