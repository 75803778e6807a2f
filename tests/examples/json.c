/* A strict reader of JSON, so that the tests notice output that other readers would refuse. */
#include "examples/programs.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

typedef struct entry {
    const char *path, *text;
    const struct entry *next;
} entry;

struct json {
    const entry *entries;
    const char *at;
    regex_t string, scalar;
};

#define STRING "\"([^\"\\\x01-\x1f]|\\\\[\"\\/bfnrt]|\\\\u[0-9a-fA-F]{4})*\""
#define NUMBER "-?(0|[1-9][0-9]*)(\\.[0-9]+)?([eE][-+]?[0-9]+)?"

static void skip_spaces(json *object)
{
    object->at += strspn(object->at, " \t\r\n");
}

static bool take(json *object, char symbol)
{
    skip_spaces(object);
    if (*object->at != symbol)
        return false;
    object->at++;
    return true;
}

static void require(const json *object, bool holds)
{
    assert_that(holds, "not JSON at: %.60s", object->at);
}

static const char *take_token(json *object, const regex_t *pattern)
{
    skip_spaces(object);
    regmatch_t match;
    require(object, regexec(pattern, test_format("%.1024s", object->at), 1, &match, 0) == 0);
    object->at += match.rm_eo;
    return test_format("%.*s", (int)match.rm_eo, object->at - match.rm_eo);
}

static const char *unquote(const char *text)
{
    return test_format("%.*s", (int)strlen(text) - 2, text + 1);
}

static void parse_value(json *object, const char *path)
{
    const bool keyed = take(object, '{');
    if (!keyed && !take(object, '[')) {
        entry *value = NEW(entry, 1);
        *value = (entry){path, take_token(object, &object->scalar), object->entries};
        object->entries = value;
        return;
    }
    for (int i = 0; !take(object, keyed ? '}' : ']'); i++) {
        require(object, i == 0 || take(object, ','));
        const char *key =
            keyed ? unquote(take_token(object, &object->string)) : test_format("%d", i);
        require(object, !keyed || take(object, ':'));
        parse_value(object, test_format("%s%s%s", path, *path ? "." : "", key));
    }
}

const json *json_parse(const char *text)
{
    json *object = NEW(json, 1);
    object->at = text;
    assert_int_equal(regcomp(&object->string, "^" STRING, REG_EXTENDED), 0);
    DEFER(regfree, &object->string);
    assert_int_equal(
        regcomp(&object->scalar, "^(" STRING "|" NUMBER "|true|false|null)", REG_EXTENDED), 0);
    DEFER(regfree, &object->scalar);
    require(object, *text == '{');
    parse_value(object, "");
    skip_spaces(object);
    require(object, *object->at == '\0');
    return object;
}

static const char *find(const json *object, const char *path)
{
    for (const entry *value = object->entries; value; value = value->next)
        if (strcmp(value->path, path) == 0)
            return value->text;
    return NULL;
}

bool json_has(const json *object, const char *path)
{
    return find(object, path) != NULL;
}

double json_number(const json *object, const char *path)
{
    const char *text = find(object, path);
    assert_that(text && strchr("-0123456789", *text), "%s is not a number", path);
    return strtod(text, NULL);
}

const char *json_string(const json *object, const char *path)
{
    const char *text = find(object, path);
    assert_that(text && *text == '"', "%s is not a string", path);
    return unquote(text);
}

double json_sum(const json *object, const char *pattern, const char *names)
{
    const char *gap = strstr(pattern, "%s");
    double sum = 0;
    for (const char *at = names; *at; at += strspn(at, " ")) {
        const int length = (int)strcspn(at, " ");
        sum += json_number(
            object, test_format("%.*s%.*s%s", (int)(gap - pattern), pattern, length, at, gap + 2));
        at += length;
    }
    return sum;
}
