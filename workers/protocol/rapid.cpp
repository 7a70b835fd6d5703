#include <charconv>
#include <cmath>
#include <fast_float/fast_float.h>

// The reader never makes an allocator, since it parses in place.
#define RAPIDJSON_NEW(type) nullptr
#define RAPIDJSON_DELETE(object) static_cast<void>(object)
#include <rapidjson/reader.h>

extern "C" {
#include "maps/base/scheduler.h"
#include "workers/protocol/rapid.h"
}

namespace
{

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
            return whole.ec == std::errc() &&
                   push(YARD_VALUE_INTEGER, 0, &yard_value::integer, integer);
        double real = 0;
        const auto read = fast_float::from_chars(text, end, real);
        return read.ec == std::errc() && read.ptr == end && std::isfinite(real) &&
               push(YARD_VALUE_REAL, 0, &yard_value::real, real);
    }

    bool String(const char *text, unsigned size, bool /*must_copy*/)
    {
        for (unsigned i = 0; i < size; i++)
            if (static_cast<signed char>(text[i]) <= 0)
                return false;
        return push(YARD_VALUE_STRING, size, &yard_value::string, text);
    }

    bool StartArray()
    {
        return levels_left-- > 0;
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
        enum { MAX_FIELDS = 32 }; // each key is compared with all the others
        if (count > MAX_FIELDS)
            return false;
        const size_t items = size_t{2} * count;
        for (const yard_value *key = top - items; key < top; key += 2)
            for (const yard_value *other = key + 2; other < top; other += 2)
                if (key->size == other->size && strcmp(key->string, other->string) == 0)
                    return false;
        return close(YARD_VALUE_OBJECT, count, items);
    }

  private:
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
};

} // namespace

bool yard_rapid_parse(char *text, size_t size, unsigned max_depth, yard_value *values,
                      size_t capacity)
{
    builder document(values, capacity, max_depth);
    rapidjson::InsituStringStream stream(text);
    rapidjson::Reader reader;
    reader.Parse<rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag>(stream,
                                                                                      document);
    return !reader.HasParseError() && stream.Tell() == size; // it takes any NUL for the end
}
