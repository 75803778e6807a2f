/* A failure on one rank ends all, with one message. The test's time limit catches a hang. */
#include "examples/programs.h"

#include <string.h>

static void assert_one_message(outcome failed, int status, const char *words)
{
    assert_refused(failed, status, words);
    assert_that(count_of(failed.errors, words) == 1, "several messages: %s", failed.errors);
}

static void wrong_input_is_named_once(void **state)
{
    (void)state;
    use_ranks(3);
    assert_one_message(run("elstar-poisson", "--box 3x3 --degree 99"), 2, "--degree");
    assert_one_message(run("elstar-poisson", "--mesh absent.msh"), 1, "No such file");
    assert_one_message(run("elstar-elasticity", "--box 3x3 --degree 2 --fix xmin=x"), 1, "elstar-");
}

static void one_folded_cell_is_named_by_its_line(void **state)
{
    (void)state;
    const char *path = write_two_squares(0);
    char *text = test_read_file(path, NULL);
    char *corners = strstr(text, "2 6 7 3\n");
    corners[2] = '7';
    corners[4] = '6';
    test_write_file(path, text, strlen(text));
    const outcome alone = run("elstar-poisson", "--mesh '%s' --degree 2", path);
    assert_refused(alone, 1, "folded");
    use_ranks(2);
    assert_one_message(run("elstar-poisson", "--mesh '%s' --degree 2", path), 1, alone.errors);
}

/* Only the last rank has the corner. */
static void bad_values_on_one_rank_end_all(void **state)
{
    (void)state;
    use_ranks(4);
    assert_one_message(run("elstar-poisson", "--box 6x6 --degree 2 --conductivity '1.9-x-y'"), 1,
                       "conductivity");
    assert_one_message(run("elstar-euler", "--box 6x6 --initial '1;0;0;sqrt(1.9-x-y)'"), 1, "NaN");
    assert_one_message(run("elstar-euler", "--box 6x6 --initial '1;0;0;sqrt(2.01-x-y-t)' "
                                           "--boundary state"),
                       1, "at time 0.");
}

static void a_full_disk_ends_all(void **state)
{
    (void)state;
    use_ranks(3);
    assert_one_message(run("elstar-poisson", "--box 40x40 --degree 2 --output /dev/full"), 1,
                       "No space");
    assert_one_message(
        run("elstar-euler", "--box 40x40 --state blast --max-steps 1 --checkpoint /dev/full"), 1,
        "No space");
}

static void a_damaged_checkpoint_ends_all(void **state)
{
    (void)state;
    use_ranks(3);
    const char *path = test_format("%s/saved", test_directory());
    euler("--box 6x6 --state blast --max-steps 1 --checkpoint '%s'", path);
    size_t bytes = 0;
    char *contents = test_read_file(path, &bytes);
    contents[bytes - 100] ^= 1;
    test_write_file(path, contents, bytes);
    assert_one_message(run("elstar-euler", "--box 6x6 --restart '%s'", path), 1, "damaged");
}

int main(void)
{
    TEST(wrong_input_is_named_once);
    TEST(one_folded_cell_is_named_by_its_line);
    TEST(bad_values_on_one_rank_end_all);
    TEST(a_full_disk_ends_all);
    TEST(a_damaged_checkpoint_ends_all);
    return test_run();
}
