/* Turns TMX, TSX and TX into the shape of Tiled's JSON. */
#include <expat.h>
#include <stdlib.h>
#include <string.h>

#include "maps/base/array.h"
#include "maps/formats/tiled/document.h"

enum { MAX_DEPTH = 64 };

typedef enum {
    UNUSED,
    ROOT,
    LISTED,  /* joins the parent's list `key` */
    SINGLE,  /* becomes the parent's `key` */
    MERGED,  /* its attributes become the parent's */
    POINTS,  /* its points become the parent's `key` */
    PASSED,  /* its children become the parent's */
    IMAGE,   /* its size becomes the parent's */
    ONE_GID, /* joins the text of the data */
} placing;

/* The first rule that fits an element counts. */
static const struct rule {
    const char *parent; /* "" for the root; NULL for any */
    const char *name;
    placing how;
    const char *key, *type;
    const char *text_key; /* where the text within it goes */
} rules[] = {
    {"data", "tile", .how = ONE_GID},
    {"chunk", "tile", .how = ONE_GID},
    {"", "map", ROOT, .type = "map"},
    {"", "tileset", ROOT, .type = "tileset"},
    {"", "template", ROOT, .type = "template"},
    {"map", "tileset", LISTED, .key = "tilesets"},
    {"template", "tileset", SINGLE, .key = "tileset"},
    {"template", "object", SINGLE, .key = "object"},
    {"tileset", "tile", LISTED, .key = "tiles"},
    {"tileset", "tileoffset", SINGLE, .key = "tileoffset"},
    {"tileset", "grid", SINGLE, .key = "grid"},
    {"tile", "image", .how = IMAGE},
    {"tile", "objectgroup", SINGLE, .key = "objectgroup"},
    {NULL, "layer", LISTED, .key = "layers", .type = "tilelayer"},
    {NULL, "objectgroup", LISTED, .key = "layers", .type = "objectgroup"},
    {NULL, "imagelayer", LISTED, .key = "layers", .type = "imagelayer"},
    {NULL, "group", LISTED, .key = "layers", .type = "group"},
    {"layer", "data", MERGED, .text_key = "data"},
    {"data", "chunk", LISTED, .key = "chunks", .text_key = "data"},
    {"objectgroup", "object", LISTED, .key = "objects"},
    {"object", "ellipse", SINGLE, .key = "ellipse"},
    {"object", "capsule", SINGLE, .key = "capsule"},
    {"object", "point", SINGLE, .key = "point"},
    {"object", "text", SINGLE, .key = "text"},
    {"object", "polygon", POINTS, .key = "polygon"},
    {"object", "polyline", POINTS, .key = "polyline"},
    {NULL, "properties", .how = PASSED},
    {"properties", "property", LISTED, .key = "properties", .text_key = "value"},
    {"property", "item", LISTED, .key = "value", .text_key = "value"},
    {"item", "item", LISTED, .key = "value", .text_key = "value"},
    {NULL, NULL, .how = UNUSED},
};

typedef struct {
    const yard_reading *in;
    XML_Parser parser;
    json_t *root;
    struct element {
        const struct rule *rule;
        json_t *node; /* that its children join; the root owns it */
    } open[MAX_DEPTH];
    size_t depth;
    YARD_ARRAY(char) text;
    bool has_failed;
} reader;

static void require(reader *xml, bool condition, const char *fault)
{
    if (condition || xml->has_failed)
        return;
    yard_reading_fault(xml->in, XML_GetCurrentLineNumber(xml->parser), "%s", fault);
    xml->has_failed = true;
    XML_StopParser(xml->parser, XML_FALSE);
}

static void set(reader *xml, json_t *node, const char *key, json_t *value)
{
    require(xml, json_object_set_new(node, key, value) == 0, "out of memory");
}

static void add_text(reader *xml, const char *text, size_t size)
{
    require(xml, YARD_RESERVE(xml->text, xml->text.count + size), "out of memory");
    if (xml->has_failed || size == 0)
        return;
    memcpy(xml->text.items + xml->text.count, text, size);
    xml->text.count += size;
}

static const char *attribute(const char **attributes, const char *name, const char *default_value)
{
    while (*attributes && strcmp(*attributes, name) != 0)
        attributes += 2;
    return *attributes ? attributes[1] : default_value;
}

static const struct rule *find_rule(const struct element *parent, const char *name)
{
    const struct rule *rule = rules;
    const char *within = parent ? parent->rule->name : "";
    while (rule->name && !(within && strcmp(rule->name, name) == 0 &&
                           (rule->parent ? strcmp(rule->parent, within) == 0 : parent != NULL)))
        rule++;
    return rule;
}

static json_t *read_points(reader *xml, const char *text)
{
    json_t *points = json_array();
    while (!xml->has_failed && text[strspn(text, " ")]) {
        char *comma;
        char *end = NULL;
        double x = strtod(text, &comma);
        double y = comma != text && *comma == ',' ? strtod(comma + 1, &end) : 0;
        require(xml,
                end && end != comma + 1 &&
                    json_array_append_new(points, json_pack("{s:f,s:f}", "x", x, "y", y)) == 0,
                "expected points as \"x,y x,y ...\"");
        text = end ? end : "";
    }
    return points;
}

/* Makes a node and adds it to the document. */
static json_t *add_node(reader *xml, const struct rule *rule, json_t *parent)
{
    json_t *node = json_object();
    if (rule->how == ROOT) {
        xml->root = node;
    } else if (rule->how == SINGLE) {
        set(xml, parent, rule->key, node);
    } else {
        if (!json_is_array(json_object_get(parent, rule->key)))
            set(xml, parent, rule->key, json_array());
        require(xml, json_array_append_new(json_object_get(parent, rule->key), node) == 0,
                "out of memory");
    }
    return xml->has_failed ? NULL : node;
}

static void describe_node(reader *xml, const struct element *element, const char **attributes)
{
    for (; *attributes; attributes += 2)
        set(xml, element->node, attributes[0], json_string(attributes[1]));
    set(xml, element->node, "line",
        json_integer((json_int_t)XML_GetCurrentLineNumber(xml->parser)));
    if (element->rule->type)
        set(xml, element->node, "type", json_string(element->rule->type));
}

static void on_start(void *context, const char *name, const char **attributes)
{
    reader *xml = context;
    require(xml, xml->depth < MAX_DEPTH, "nested too deeply");
    if (xml->has_failed)
        return;
    const struct element *parent = xml->depth ? &xml->open[xml->depth - 1] : NULL;
    const struct rule *rule = find_rule(parent, name);
    struct element *element = &xml->open[xml->depth++];
    *element = (struct element){rule, parent ? parent->node : NULL};
    require(xml, parent || rule->how == ROOT, "this XML is not from Tiled: it has no <map>");
    if (rule->text_key)
        xml->text.count = 0;
    if (rule->how == ROOT || rule->how == LISTED || rule->how == SINGLE) {
        element->node = add_node(xml, rule, element->node);
        describe_node(xml, element, attributes);
    } else if (rule->how == MERGED) {
        set(xml, element->node, "encoding", json_string("csv"));
        describe_node(xml, element, attributes);
    } else if (rule->how == POINTS) {
        set(xml, element->node, rule->key, read_points(xml, attribute(attributes, "points", "")));
    } else if (rule->how == IMAGE) {
        set(xml, element->node, "imagewidth", json_string(attribute(attributes, "width", "")));
        set(xml, element->node, "imageheight", json_string(attribute(attributes, "height", "")));
    } else if (rule->how == ONE_GID) {
        const char *gid = attribute(attributes, "gid", "0");
        add_text(xml, gid, strlen(gid));
        add_text(xml, ",", 1);
    }
}

static void on_end(void *context, const char *name)
{
    (void)name;
    reader *xml = context;
    if (xml->has_failed)
        return;
    const struct element *element = &xml->open[--xml->depth];
    const char *key = element->rule->text_key;
    if (!key)
        return;
    if (!json_object_get(element->node, key))
        set(xml, element->node, key,
            json_stringn_nocheck(xml->text.count ? xml->text.items : "", xml->text.count));
    xml->text.count = 0;
}

static void on_text(void *context, const char *text, int size)
{
    reader *xml = context;
    if (xml->depth > 0 && xml->open[xml->depth - 1].rule->text_key)
        add_text(xml, text, (size_t)size);
}

/* Entities and default attributes both let a small file grow without limit. */
static void on_doctype(void *context, const char *name, const char *system_id,
                       const char *public_id, int has_declarations)
{
    (void)name;
    (void)system_id;
    (void)public_id;
    require(context, !has_declarations,
            "its DOCTYPE declares entities or the like, which Tiled never writes; remove it");
}

json_t *yard_tiled_parse_xml(const yard_reading *in, const yard_source *source)
{
    /* The declaration may name UTF-16, which the text no longer is. */
    reader xml = {.in = in, .parser = XML_ParserCreate(source->was_utf16 ? "UTF-8" : NULL)};
    if (!yard_got_memory(in, xml.parser))
        return NULL;
    XML_SetUserData(xml.parser, &xml);
    XML_SetElementHandler(xml.parser, on_start, on_end);
    XML_SetCharacterDataHandler(xml.parser, on_text);
    XML_SetStartDoctypeDeclHandler(xml.parser, on_doctype);
    size_t blanks = strspn(source->text, " \t\n");
    if (strncmp(source->text + blanks, "<?xml", 5) != 0)
        blanks = 0; /* only a declaration has to come first */
    if (XML_Parse(xml.parser, source->text + blanks, (int)(source->size - blanks), XML_TRUE) !=
            XML_STATUS_OK &&
        !xml.has_failed) {
        enum XML_Error code = XML_GetErrorCode(xml.parser);
        bool is_cut = code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN ||
                      code == XML_ERROR_PARTIAL_CHAR;
        yard_reading_fault(in, XML_GetCurrentLineNumber(xml.parser), "not valid XML: %s",
                           is_cut ? "the file is cut short" : XML_ErrorString(code));
        xml.has_failed = true;
    }
    XML_ParserFree(xml.parser);
    free(xml.text.items);
    if (!xml.has_failed)
        return xml.root;
    json_decref(xml.root);
    return NULL;
}
