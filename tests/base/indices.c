/* Lists of indices, also past 32 bits, which no layout of a test's size has. */
#include "base/index_list.h"
#include "support/test.h"

static void a_list_is_as_wide_as_its_bound_needs(void **state)
{
    (void)state;
    const int64_t narrow = INT64_C(1) << 32;
    const int64_t bounds[] = {1, narrow / 2 + 1, narrow, narrow + 1, INT64_MAX};
    for (size_t b = 0; b < sizeof bounds / sizeof *bounds; b++) {
        const int64_t indices[] = {bounds[b] - 1, 0, bounds[b] / 3};
        struct index_list list;
        assert_ok(index_list_create(3, bounds[b], &list));
        assert_int_equal(list.high != NULL, bounds[b] > narrow);
        for (int i = 0; i < 3; i++)
            index_list_set(&list, i, indices[i]);
        for (int i = 0; i < 3; i++)
            assert_int_equal(index_list_get(&list, i), indices[i]);
        index_list_clear(&list);
    }
}

static void lists_are_compared_by_their_whole_indices(void **state)
{
    (void)state;
    struct index_list narrow, wide;
    assert_ok(index_list_create(2, 10, &narrow));
    assert_ok(index_list_create(2, INT64_MAX, &wide));
    index_list_set(&narrow, 1, 7);
    index_list_set(&wide, 1, 7);
    assert_true(index_lists_equal(&narrow, &wide, 2));
    index_list_set(&wide, 1, 7 + (INT64_C(1) << 32));
    assert_false(index_lists_equal(&narrow, &wide, 2));
    index_list_clear(&narrow);
    index_list_clear(&wide);
}

int main(void)
{
    TEST(a_list_is_as_wide_as_its_bound_needs);
    TEST(lists_are_compared_by_their_whole_indices);
    return test_run();
}
