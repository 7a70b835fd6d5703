#include "maps/formats/tiled/document.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *yard_tiled_parse(const yard_reading *in, const yard_source *source)
{
    if (source->text[strspn(source->text, " \t\n")] == '<')
        return yard_tiled_parse_xml(in, source);
    return yard_source_parse_json(in, source);
}

double yard_tiled_number(const json_t *node, const char *key, double default_value)
{
    const json_t *value = json_object_get(node, key);
    if (!value)
        return default_value;
    if (json_is_boolean(value))
        return json_is_true(value);
    if (json_is_number(value))
        return json_number_value(value);
    const char *text = yard_node_text(node, key);
    char *end;
    double number = strtod(text, &end);
    return end == text || *end ? NAN : number;
}

bool yard_tiled_integer(const yard_reading *in, const json_t *node, const char *key, int64_t min,
                        int64_t max, int64_t *number)
{
    double real = yard_tiled_number(node, key, 0);
    if (!(real >= (double)min && real <= (double)max) || real != floor(real))
        return YARD_REFUSE(in, yard_tiled_line(node),
                           "%s must be a whole number from %" PRId64 " to %" PRId64 ", not \"%s\"",
                           key, min, max, yard_tiled_spell(json_object_get(node, key)).text);
    *number = (int64_t)real;
    return true;
}

size_t yard_tiled_line(const json_t *node)
{
    return (size_t)json_integer_value(json_object_get(node, "line"));
}

yard_string yard_tiled_spell(const json_t *value)
{
    enum { ROOM = 256 };
    if (json_is_number(value))
        return yard_sprintf("%.15g", json_number_value(value));
    if (json_is_string(value))
        return yard_sprintf("%.*s", ROOM - 1, json_string_value(value));
    if (json_is_boolean(value) || json_is_object(value))
        return json_is_false(value) ? (yard_string){"false"} : (yard_string){"true"};
    yard_string list = {""};
    for (size_t i = 0, used = 0; i < json_array_size(value) && i < ROOM && used < ROOM; i++)
        if (!json_is_array(json_array_get(value, i)))
            used += (size_t)snprintf(list.text + used, ROOM - used, "%s%s", i ? "," : "",
                                     yard_tiled_spell(json_array_get(value, i)).text);
    return list;
}
