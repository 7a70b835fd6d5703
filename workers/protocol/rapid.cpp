#include <charconv>
#include <cmath>
#include <cstdlib>
#include <fast_float/fast_float.h>

// The reader never makes an allocator, since it parses in place.
#define RAPIDJSON_NEW(type) nullptr
#define RAPIDJSON_DELETE(object) static_cast<void>(object)
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

extern "C" {
#include "maps/base/scheduler.h"
#include "workers/protocol/rapid.h"
}

namespace
{

int by_key(const void *a, const void *b)
{
    yard_scheduler_yield();
    return strcmp(static_cast<const yard_value *>(a)->string,
                  static_cast<const yard_value *>(b)->string);
}

// Of an object's fields, each of which is a key and a value. Null if there is none.
const char *repeated_key(yard_value *fields, size_t count)
{
    enum { MAX_UNSORTED = 32 }; // each of these is compared with all before it
    const bool is_sorted = count > MAX_UNSORTED;
    if (is_sorted)
        qsort(fields, count, 2 * sizeof *fields, by_key);
    for (size_t i = 1; i < count; i++)
        for (size_t j = is_sorted ? i - 1 : 0; j < i; j++) {
            const yard_value &key = fields[2 * i];
            if (key.size == fields[2 * j].size && strcmp(key.string, fields[2 * j].string) == 0)
                return key.string;
        }
    return nullptr;
}

// Takes the reader's events, each of which ends the parse by returning false. The items of the
// lists and objects that are still open are a stack at the start of the memory. When one ends, its
// items move to the far end.
class builder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, builder>
{
  public:
    builder(yard_value *values, size_t capacity, unsigned max_depth)
        : top(values), finished(values + capacity), levels_left(max_depth)
    {
    }

    // With no cause unless an event was refused.
    yard_rapid_error refusal() const
    {
        return error;
    }

    bool Null()
    {
        return push(YARD_VALUE_NULL, 0, &yard_value::integer, int64_t{0});
    }

    bool Bool(bool flag)
    {
        return push(YARD_VALUE_FLAG, 0, &yard_value::integer, int64_t{flag});
    }

    // RapidJSON's own conversion is not always the nearest double.
    bool RawNumber(const char *text, unsigned size, bool /*must_copy*/)
    {
        const char *end = text + size;
        int64_t integer = 0;
        const auto whole = std::from_chars(text, end, integer);
        if (whole.ptr == end)
            return whole.ec == std::errc()
                       ? push(YARD_VALUE_INTEGER, 0, &yard_value::integer, integer)
                       : refuse("An integer does not fit in 64 bits.");
        double real = 0;
        fast_float::from_chars(text, end, real); // the reader has checked the syntax
        return std::isfinite(real) ? push(YARD_VALUE_REAL, 0, &yard_value::real, real)
                                   : refuse(GetParseError_En(rapidjson::kParseErrorNumberTooBig));
    }

    // The reader checks the bytes that it is given, but not those that an escape stands for.
    bool String(const char *text, unsigned size, bool /*must_copy*/)
    {
        const auto *bytes = reinterpret_cast<const unsigned char *>(text);
        for (unsigned i = 0; i < size; i++)
            if (bytes[i] == 0 || (bytes[i] == 0xED && bytes[i + 1] >= 0xA0))
                return refuse("A string has \\u0000, or half of a surrogate pair.");
        return push(YARD_VALUE_STRING, size, &yard_value::string, text);
    }

    bool StartArray()
    {
        error.is_too_deep = levels_left-- == 0;
        return !error.is_too_deep;
    }

    bool StartObject()
    {
        return StartArray();
    }

    bool EndArray(unsigned count)
    {
        return close(YARD_VALUE_LIST, count, count);
    }

    bool EndObject(unsigned count)
    {
        const size_t items = size_t{2} * count;
        error.key = repeated_key(top - items, count);
        return error.key ? refuse("duplicate object key ") : close(YARD_VALUE_OBJECT, count, items);
    }

  private:
    bool refuse(const char *cause)
    {
        error.cause = cause;
        return false;
    }

    template <typename T>
    bool push(yard_value_type type, unsigned size, T yard_value::*member, T content)
    {
        enum { VALUES_BETWEEN_YIELDS = 1024 };
        if (top == finished)
            return false;
        top->type = type;
        top->size = size;
        top->*member = content;
        top++;
        if (++pushed % VALUES_BETWEEN_YIELDS == 0)
            yard_scheduler_yield();
        return true;
    }

    bool close(yard_value_type type, unsigned size, size_t items)
    {
        levels_left++;
        for (; items > 0; items--)
            *--finished = *--top;
        return push<const yard_value *>(type, size, &yard_value::items, finished);
    }

    yard_value *top, *finished;
    unsigned levels_left;
    size_t pushed = 0;
    yard_rapid_error error = {};
};

} // namespace

yard_rapid_error yard_rapid_parse(char *text, size_t size, unsigned max_depth, yard_value *values,
                                  size_t capacity)
{
    using namespace rapidjson;
    builder document(values, capacity, max_depth);
    InsituStringStream stream(text);
    ParseResult result =
        Reader().Parse<kParseInsituFlag | kParseNumbersAsStringsFlag | kParseValidateEncodingFlag>(
            stream, document);
    if (!result.IsError() && stream.Tell() != size) // it takes any NUL for the end
        result.Set(kParseErrorDocumentRootNotSingular, stream.Tell());
    yard_rapid_error error = document.refusal();
    error.offset = result.Offset();
    if (result.IsError() && !error.cause)
        error.cause = GetParseError_En(result.Code());
    return error;
}
