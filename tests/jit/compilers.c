/* Other CPUs, C compilers, cards and versions of NVRTC than this machine has. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "jit/cc.h"
#include "machine/cpu.h"
#include "machine/cuda_target.h"
#include "support/test.h"

static elstar_status note_foreign_header(struct cc_result result, void *path)
{
    *(const char **)path = result.foreign_header ? test_format("%s", result.foreign_header) : NULL;
    return ELSTAR_OK;
}

static struct cc mock_compiler(const char *folder, const char *script)
{
    const char *path = test_format("%s/cc", folder), *text = test_format("#!/bin/sh\n%s", script);
    test_write_file(path, text, strlen(text));
    assert_int_equal(chmod(path, 0700), 0);
    test_setenv("ELSTAR_CC", path);
    test_setenv("ELSTAR_CFLAGS", NULL);
    struct cc compiler;
    assert_ok(cc_find(&compiler));
    test_defer(free, compiler.path);
    return compiler;
}

/* The mock takes one flag for the machine, which it turns into a macro, and refuses the others. */
static void a_compiler_gets_the_native_flag_that_it_takes(void **state)
{
    const char *taken = *state, *foreign = NULL;
    struct cc compiler =
        mock_compiler(test_directory(),
                      test_format("for flag; do\n shift\n case $flag in\n %s) flag=-DNATIVE ;;\n"
                                  " -m*) echo \"unknown option $flag\"; exit 1 ;;\n esac\n"
                                  " set -- \"$@\" \"$flag\"\ndone\nexec cc \"$@\"\n",
                                  taken));
    assert_ok(cc_compile(&compiler,
                         test_format("#if defined(NATIVE) != %d\n#error\n#endif\n", *taken == '-'),
                         note_foreign_header, &foreign));
    assert_string_equal(compiler.native_flags, *taken == '-' ? taken : "");
    assert_null(foreign);
}

static void a_header_that_only_a_wrapper_finds_is_noticed(void **state)
{
    (void)state;
    const char *folder = test_format("%s/a $b #c", test_directory()), *foreign = NULL;
    assert_int_equal(mkdir(folder, 0700), 0);
    struct cc compiler = mock_compiler(folder, "exec cc -I\"${0%/cc}\" \"$@\"\n");
    test_write_file(test_format("%s/law.h", folder), "int law;\n", 9);
    assert_ok(cc_compile(&compiler, "#include <math.h>\n#include <law.h>\n", note_foreign_header,
                         &foreign));
    assert_non_null(foreign);
    assert_string_equal(foreign, test_format("%s/law.h", folder));
}

#define POWER(name) "processor\t: 0\ncpu\t\t: " name ", altivec supported\nclock\t\t: "
#define ARM(part) "processor\t: 0\nFeatures\t: fp asimd\nCPU implementer\t: 0x41\nCPU part\t: " part
#define X86(flags) "processor\t: 0\nmodel name\t: Virtual\nflags\t\t: sse2 " flags "\ncpu MHz\t\t: "

static void the_cache_tells_cpus_apart_but_not_their_clocks(void **state)
{
    (void)state;
    static const char *const texts[] = {
        POWER("POWER9"),          POWER("POWER10"), ARM("0xd0c\nBogoMIPS: "),
        ARM("0xd4f\nBogoMIPS: "), X86("avx2"),      X86("avx2 avx512f")};
    struct cpu *cpus = NEW(struct cpu, COUNT(texts)), faster;
    for (int i = 0; i < COUNT(texts); i++) {
        cpu_describe(test_format("%s2000\n", texts[i]), &cpus[i]);
        cpu_describe(test_format("%s3000\n", texts[i]), &faster);
        assert_string_equal(cpus[i].identity, faster.identity);
        assert_int_equal(cpus[i].vector_bytes, i == 5 ? 64 : 32);
        for (int earlier = 0; earlier < i; earlier++)
            assert_string_not_equal(cpus[i].identity, cpus[earlier].identity);
    }
    assert_string_equal(cpus[0].model, "POWER9, altivec supported");
    assert_string_equal(cpus[4].model, "Virtual");
}

/* As these two report them. */
static const struct cuda_compiler
    nvrtc_11 = {11080, 16, {35, 37, 50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90}},
    nvrtc_13 = {13000, 12, {75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121}};

static void a_card_gets_its_own_code_or_else_the_newest_ptx_that_it_runs(void **state)
{
    (void)state;
    const struct {
        const struct cuda_compiler *compiler;
        int card;
        struct cuda_target target;
    } choices[] = {{&nvrtc_11, 60, {60, false, false}}, {&nvrtc_11, 88, {87, true, false}},
                   {&nvrtc_11, 90, {90, false, false}}, {&nvrtc_11, 120, {90, true, false}},
                   {&nvrtc_13, 75, {75, false, false}}, {&nvrtc_13, 90, {90, false, true}},
                   {&nvrtc_13, 101, {100, true, true}}, {&nvrtc_13, 130, {121, true, true}}};
    for (int i = 0; i < COUNT(choices); i++) {
        const struct cuda_target target = cuda_choose_target(choices[i].compiler, choices[i].card);
        assert_int_equal(target.architecture, choices[i].target.architecture);
        assert_int_equal(target.is_ptx, choices[i].target.is_ptx);
        assert_int_equal(target.has_bulk_copies, choices[i].target.has_bulk_copies);
        assert_ok(cuda_check_card(choices[i].compiler, &(struct cuda_card){"", choices[i].card}));
    }
}

static void a_card_that_is_too_old_is_named_with_the_version(void **state)
{
    (void)state;
    assert_fails(cuda_check_card(&nvrtc_13, &(struct cuda_card){"Tesla V100", 70}),
                 ELSTAR_ERROR_RUNTIME, "Tesla V100", "7.0", "CUDA 13.0", "older toolkit");
    assert_fails(cuda_check_card(&nvrtc_11, &(struct cuda_card){"Tesla K80", 37}),
                 ELSTAR_ERROR_RUNTIME, "Tesla K80", "3.7", "CUDA 11.8", "6.0 or later");
}

int main(void)
{
    TEST_WITH(a_compiler_gets_the_native_flag_that_it_takes, "-march=native");
    TEST_WITH(a_compiler_gets_the_native_flag_that_it_takes, "-mcpu=native");
    TEST_WITH(a_compiler_gets_the_native_flag_that_it_takes, "none");
    TEST(a_header_that_only_a_wrapper_finds_is_noticed);
    TEST(the_cache_tells_cpus_apart_but_not_their_clocks);
    TEST(a_card_gets_its_own_code_or_else_the_newest_ptx_that_it_runs);
    TEST(a_card_that_is_too_old_is_named_with_the_version);
    return test_run();
}
