#include "maps/formats/tiled/document.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *yard_tiled_parse(const yard_reading *in, const yard_source *source)
{
    if (source->text[strspn(source->text, " \t\n")] == '<')
        return yard_tiled_parse_xml(in, source);
    json_error_t error;
    json_t *root = json_loadb(source->text, source->size, 0, &error);
    if (!root)
        yard_reading_fault(in, (size_t)yard_max(error.line, 0), "not valid JSON: %s",
                           json_error_code(&error) == json_error_premature_end_of_input
                               ? "the file is cut short"
                               : error.text);
    return root;
}

const char *yard_tiled_text(const json_t *node, const char *key)
{
    const char *text = json_string_value(json_object_get(node, key));
    return text ? text : "";
}

double yard_tiled_number(const json_t *node, const char *key, double usual)
{
    const json_t *value = json_object_get(node, key);
    if (!value)
        return usual;
    if (json_is_boolean(value))
        return json_is_true(value);
    if (json_is_number(value))
        return json_number_value(value);
    const char *text = yard_tiled_text(node, key);
    char *end;
    double number = strtod(text, &end);
    return end == text || *end ? NAN : number;
}

bool yard_tiled_whole(const yard_reading *in, const json_t *node, const char *key, int64_t least,
                      int64_t most, int64_t *number)
{
    double real = yard_tiled_number(node, key, 0);
    if (!(real >= (double)least && real <= (double)most) || real != floor(real))
        return YARD_REFUSE(in, yard_tiled_line(node),
                           "%s must be a whole number from %" PRId64 " to %" PRId64 ", not \"%s\"",
                           key, least, most, yard_tiled_spell(json_object_get(node, key)).text);
    *number = (int64_t)real;
    return true;
}

size_t yard_tiled_line(const json_t *node)
{
    return (size_t)json_integer_value(json_object_get(node, "line"));
}

yard_tiled_value yard_tiled_spell(const json_t *value)
{
    yard_tiled_value spelled = {""};
    if (json_is_number(value))
        snprintf(spelled.text, sizeof spelled.text, "%.15g", json_number_value(value));
    else if (json_is_boolean(value))
        snprintf(spelled.text, sizeof spelled.text, "%s", json_is_true(value) ? "true" : "false");
    else if (json_is_string(value))
        snprintf(spelled.text, sizeof spelled.text, "%s", json_string_value(value));
    return spelled;
}

void yard_tiled_gather_properties(const json_t *node, json_t *properties)
{
    json_t *own = json_object_get(node, "properties");
    json_object_update(properties, own); /* before Tiled 1.2 they were an object */
    for (size_t i = 0; i < json_array_size(own); i++) {
        const json_t *property = json_array_get(own, i);
        json_object_set(properties, yard_tiled_text(property, "name"),
                        json_object_get(property, "value"));
    }
}
