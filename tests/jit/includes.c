/* A bundled source means to the C compiler and to NVRTC what its files mean to the C compiler. Each
 * case is a few files, in which main.h must give VALUE a known number. */
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "jit/cc.h"
#include "jit/source.h"
#include "machine/cuda.h"
#include "plan/plan.h"
#include "support/test.h"

struct example {
    const char *name;
    int value;
    const char *files[16]; /* names and texts in turn; a text of "->name" makes a link */
    const char *flags, *cpath;
};

// NOLINTBEGIN(bugprone-suspicious-missing-comma): long texts take several lines
static const struct example examples[] = {
    {"identical_headers_have_their_own_neighbours",
     12,
     {"main.h", "#include \"a/law.h\"\n#include \"b/law.h\"\n#define VALUE (10 * A + B)\n", //
      "a/law.h", "#pragma once\n#include \"own.h\"\n",                                      //
      "b/law.h", "#pragma once\n#include \"own.h\"\n",                                      //
      "a/own.h", "#define A 1\n", "b/own.h", "#define B 2\n"}},
    {"identical_headers_are_both_read",
     2,
     {"main.h", "enum { VALUE = 0\n#include \"a.h\"\n#include \"b.h\"\n};\n", //
      "a.h", "#pragma once\n+1\n", "b.h", "#pragma once\n+1\n"}},
    {"a_list_is_included_twice",
     14,
     {"main.h",
      "enum { VALUE = 0\n#define X(n) + n\n#include \"list.h\"\n#undef X\n"
      "#define X(n) + 10 * n - 19 * (n - 1)\n#include \"list.h\"\n};\n",
      "list.h", "X(1) X(2)"}},
    {"a_header_includes_itself_on_purpose",
     7,
     {"main.h",
      "#ifndef AGAIN\n#define AGAIN\n#include \"main.h\"\n#else\n#define VALUE 7\n#endif\n"}},
    {"pragma_once_holds_for_any_path_and_in_a_cycle",
     1,
     {"main.h",
      "#pragma once\nenum { VALUE = 0\n#include \"a/one.h\"\n#include \"a/../a/one.h\"\n"
      "#include \"link.h\"\n#include <one.h>\n};\n",
      "a/one.h", "#pragma once\n+1\n#include <main.h>\n", "link.h", "->a/one.h"},
     "-Ia -I."},
    {"pragma_once_in_a_skipped_branch_is_none",
     2,
     {"main.h", "enum { VALUE = 0\n#include \"a.h\"\n#include \"a.h\"\n};\n", //
      "a.h", "#if 0\n#pragma once\n#endif\n/*\n#pragma once\n*/ +1\n"}},
    {"the_users_headers_may_lie_under_elstar",
     34,
     {"main.h",
      "#include \"elstar/law.h\"\n#include <elstar/geometry.h>\n#define VALUE (10 * A + B)\n",
      "elstar/law.h", "#define A 3\n", //
      "inc/elstar/geometry.h", "#ifndef ELSTAR_GEOMETRY_H\n#define B 4\n#endif\n"},
     "-I inc"},
    {"comments_and_strings_include_nothing",
     1,
     {"main.h",
      "/*\n#include \"bad.h\"\n*/ // \\\n#include \"bad.h\"\n"
      "static const char a[] = \"\\\n#include <bad.h>\", b[] = R\"x(\n#include \"bad.h\"\n)x\";\n"
      "static const char c[] = \"\\\"/*\", d = '\"'; /* \" */\n#include \"good.h\"\n"
      "#define VALUE (GOOD && sizeof a == 17 && sizeof b == 19 && sizeof c == 4)\n",
      "bad.h", "/* ends the comment */\n#error included\n", "good.h", "#define GOOD 1\n"},
     "-I."},
    {"a_skipped_branch_may_include_anything",
     5,
     {"main.h",
      "#if 0\nit's not so /* here\n#include \"notes.txt\"\n#include \"absent.h\"\n#include \"a\"\n"
      "#include UNKNOWN\n#endif\n#include \"a/five.h\"\n",
      "notes.txt", "#endif\n/* no end", "a/five.h", "#define VALUE 5"}},
    {"a_directive_may_be_spelled_in_many_ways",
     1234,
     {"main.h",
      "\xef\xbb\xbf#inc\\\r\nlude \\ \r\n\"a.h\" /* goes\r\non */\r\n/* a\r\nb */ # /**/ "
      "include\"b.h\"\r"
      "\f%:include <x//c.h> // d\nenum { VALUE = A + B + C + __LINE__ - 8 };\n",
      "a.h", "\xef\xbb\xbf#pragma once\r\n#define A \\\r\n1000\r\n", //
      "b.h", "#define B 200 // no newline", "x/c.h", "#define C 34\n"},
     "-I."},
    {"a_computed_include_follows_the_branches",
     23,
     {"main.h",
      "#include \"a/choose.h\"\n#include LAW\n#undef LAW\n#define LAW <three.h>\n#include LAW\n"
      "#define VALUE (10 * A + B)\n",
      "a/choose.h", "#if 1 > 2\n#define LAW \"one.h\"\n#else\n#define LAW \"two.h\"\n#endif\n", //
      "one.h", "#define A 1\n", "two.h", "#define A 2\n", "a/two.h", "#define A 9\n",           //
      "inc/three.h", "#define B 3\n"},
     NULL,
     "inc"},
    {"a_computed_include_may_paste_and_quote",
     36,
     {"main.h",
      "#define QUOTE(...) #__VA_ARGS__\n#define TEXT(x) QUOTE(x)\n#define JOIN2(a, b) a ## b\n"
      "#define JOIN(a, b) JOIN2(a, b)\n#define NAME TEXT\n"
      "#include NAME(laws/JOIN(law_, DIMENSION).h)\n#include NEXT\n",
      "laws/law_3.h", "#define NEXT TEXT( last.h )\n", "last.h",
      "#define VALUE (12 * DIMENSION)\n"},
     "-DDIMENSION=2 -UDIMENSION -D DIMENSION=3"},
    {"has_include_looks_where_include_does",
     1,
     {"main.h", "#include \"a/ask.h\"\n", "a/near.h", "", "inc/far.h", "", "a/ask.h",
      "#define NEAR \"near.h\"\n"
      "#if defined(__has_include) && __has_include(\"near.h\") && __has_include(<far.h>) && \\\n"
      "    __has_include(NEAR) && !__has_include(<near.h>) && !__has_include(\"main.h\")\n"
      "#define VALUE 1\n#endif\n"},
     "-isystem inc"},
    {"folders_are_searched_in_order",
     1234,
     {"main.h", "enum { VALUE = 0\n#include \"law.h\"\n};\n", //
      "quote/law.h", "+1000\n#include_next <law.h>\n",        //
      "flag/law.h", "+200\n#include_next <law.h>\n",          //
      "path/law.h", "+30\n#include_next <law.h>\n",           //
      "system/law.h", "+4\n"},
     "-isystem system -Iflag -iquote quote",
     "absent:path:./flag"},
    {"a_flag_includes_a_file",
     8,
     {"main.h", "#include <math.h>\n", "first.h", "enum { VALUE = 8 };\n"},
     "-include first.h",
     "/usr/include"}};
// NOLINTEND(bugprone-suspicious-missing-comma)

static void write_text(const char *path, const char *text)
{
    const char *slash = strrchr(path, '/');
    if (slash)
        assert_true(directory_create(test_format("%.*s", (int)(slash - path), path)));
    if (strncmp(text, "->", 2) == 0) {
        assert_int_equal(symlink(text + 2, path), 0);
        return;
    }
    /* GCC takes files for one if they have the same text and time. */
    static time_t seconds;
    seconds++;
    test_write_file(path, text, strlen(text));
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){{seconds}, {seconds}}, 0), 0);
}

static void go_back(void *folder)
{
    assert_int_equal(chdir(folder), 0);
    free(folder);
}

static void enter_new_folder(void)
{
    const char *folder = test_directory();
    test_defer(go_back, getcwd(NULL, 0));
    assert_int_equal(chdir(folder), 0);
    test_setenv("ELSTAR_CFLAGS", NULL);
    test_setenv("CPATH", NULL);
}

static char *bundle_of(const char *path)
{
    char *source = NULL;
    assert_ok(source_bundle(
        &(struct bundle_request){path, test_read_file(path, NULL), 1, .is_file = true}, &source));
    test_defer(free, source);
    return source;
}

static struct cc *compiler(void)
{
    static struct cc found;
    if (!found.path) {
        assert_ok(cc_find(&found));
        test_defer_to_exit(free, found.path);
    }
    if (!found.path)
        test_skip("there is no C compiler");
    return &found;
}

static elstar_status refuse_foreign(struct cc_result result, void *unused)
{
    (void)unused;
    REQUIRE(!result.foreign_header, "the bundle lacks %s", result.foreign_header);
    return ELSTAR_OK;
}

static void assert_files_compile_as_they_are(const char *flags, const char *check)
{
    const char *arguments[24] = {compiler()->path, "-std=gnu11", "-fsyntax-only", "check.c"};
    write_text("check.c", test_format("#include \"main.h\"\n%s", check));
    char *words = test_format("%s", flags ? flags : ""), *output = NULL;
    for (int i = 4; *words && (arguments[i] = strsep(&words, " ")) && words; i++)
        continue;
    bool succeeded = false;
    assert_ok(process_run(arguments, &succeeded, &output));
    test_defer(free, output);
    if (!succeeded && strstr(output, "R\"x("))
        test_skip("this compiler has no raw strings in C");
    assert_that(succeeded, "the example is wrong: %s", output);
}

static void it_means_the_same(void **state)
{
    const struct example *example = *state;
    enter_new_folder();
    for (const char *const *file = example->files; *file; file += 2)
        write_text(file[0], file[1]);
    test_setenv("ELSTAR_CFLAGS", example->flags);
    test_setenv("CPATH", example->cpath);
    const char *check = test_format("typedef char check[VALUE == %d ? 1 : -1];\n", example->value);
    assert_files_compile_as_they_are(example->flags, check);

    const char *source = test_format("%s%s", bundle_of("main.h"), check);
    for (const char *const *file = example->files; *file; file += 2)
        assert_int_equal(unlink(file[0]), 0);
    assert_ok(cc_compile(compiler(), source, refuse_foreign, NULL));
    if (cuda_version()) {
        char *image = NULL;
        assert_ok(cuda_compile(source, 80, &image, &(size_t){0}));
        free(image);
    }
}

static void assert_refused(const char *text, const char *place, const char *cause)
{
    write_text("main.h", text);
    assert_fails(cc_compile(compiler(), bundle_of("main.h"), refuse_foreign, NULL),
                 ELSTAR_ERROR_COMPILE, place, cause);
    char *image = NULL;
    if (cuda_version())
        assert_fails(cuda_compile(bundle_of("main.h"), 80, &image, &(size_t){0}),
                     ELSTAR_ERROR_COMPILE, cause);
}

static void a_wrong_include_is_reported_with_its_place(void **state)
{
    (void)state;
    enter_new_folder();
    test_write_file("wide.h", "i\0n\0t\0", 6);
    write_text("a/inner.h", "\n\n#include \"wide.h\"\n");
    assert_refused("\n#include \"elstar/absent.h\"\n", "main.h:2", "elstar/absent.h");
    assert_refused("#include \"a/inner.h\"\n", "a/inner.h:3", "wide.h");
    assert_refused("#include \"wide.h\"\n", "wide.h:1", "NUL");
    assert_refused("#define LOOP LOOP\n\n#include LOOP\n", "main.h:3", "LOOP");
    assert_refused("#define F(x) G(x x)\n#define G(x) x x\n#include F(F(F(F(F(F(F(y)))))))\n",
                   "main.h:3", "no header name");
    assert_refused("int a; /* to the end", "main.h", "comment");
}

/* Put in place, these 40 headers would make 2^40. */
static void a_bundle_has_each_header_once(void **state)
{
    (void)state;
    enter_new_folder();
    write_text("0.h", "");
    for (int i = 1; i <= 40; i++)
        write_text(
            test_format("%d.h", i),
            test_format("#pragma once\n#include \"%d.h\"\n#include \"./%d.h\"\n", i - 1, i - 1));
    const char *source = bundle_of("40.h");
    assert_in_range(strlen(source), 1, 40 * 1000);
    assert_ok(cc_compile(compiler(), source, refuse_foreign, NULL));
}

/* Or a cache would go cold on a node that lacks them. */
static void elstars_own_headers_leave_no_trace(void **state)
{
    (void)state;
    const char *folder = test_format("%s", test_source_path("include"));
    char *real = realpath(folder, NULL);
    test_defer(free, real);
    glob_t found;
    assert_int_equal(glob(test_format("%s/elstar/*.h", real), 0, NULL, &found), 0);
    const char *text = "#include <elstar.h>\n";
    for (size_t i = 0; i < found.gl_pathc; i++)
        text = test_format("%s#include \"%s\"\n", text, found.gl_pathv[i] + strlen(real) + 1);
    globfree(&found);
    enter_new_folder();
    write_text("main.h", text);
    const char *without = bundle_of("main.h");
    assert_null(strstr(without, "#include"));
    test_setenv("CPATH", real);
    assert_string_equal(bundle_of("main.h"), without);
}

static elstar_status check_together(void)
{
    struct plan_call calls[] = {{"a", bundle_of("a/main.h")}, {"b", bundle_of("b/main.h")}};
    TRY(plan_check_sources(&(struct plan){.call_count = 2, .calls = calls}));
    return cc_compile(compiler(), test_format("%s%s", calls[0].source, calls[1].source),
                      refuse_foreign, NULL);
}

static void two_sources_share_a_header_only_if_it_is_the_same(void **state)
{
    (void)state;
    enter_new_folder();
    static const char main_text[] = "#include \"../once.h\"\n#include \"law.h\"\n";
    static const char law[] = "#ifndef LAW_H\n#define LAW_H\n#include \"own.h\"\n#endif\n";
    write_text("once.h", "#pragma once\nint shared = 1;\n");
    for (const char *folder = "ab"; *folder; folder++) {
        write_text(test_format("%c/main.h", *folder), main_text);
        write_text(test_format("%c/law.h", *folder), law);
        write_text(test_format("%c/own.h", *folder), "int law = 1;\n");
    }
    assert_ok(check_together());
    write_text("b/own.h", "int law = 2;\n");
    assert_fails(check_together(), ELSTAR_ERROR_COMPILE, "disagree", "LAW_H");
}

int main(void)
{
    for (int i = 0; i < COUNT(examples); i++)
        test_add(it_means_the_same, &examples[i], sizeof *examples, "%s", examples[i].name);
    TEST(a_wrong_include_is_reported_with_its_place);
    TEST(a_bundle_has_each_header_once);
    TEST(elstars_own_headers_leave_no_trace);
    TEST(two_sources_share_a_header_only_if_it_is_the_same);
    return test_run();
}
