/* Quadrature rules, and the conventions that hold for the whole interface. */
#include <math.h>
#include <pthread.h>
#include <regex.h>

#include "support/model.h"

static void assert_exact(elstar_rule rule, int count, int degree)
{
    double points[ELSTAR_MAX_POINTS], weights[ELSTAR_MAX_POINTS];
    assert_ok(elstar_rule_evaluate(rule, count, points, weights));
    for (int k = 0; k <= degree; k++) {
        double integral = 0;
        for (int i = 0; i < count; i++)
            integral += weights[i] * pow(points[i], k);
        assert_near(integral, k % 2 ? 0 : 2.0 / (k + 1), 5e-15);
    }
}

static void gauss_rules_are_exact_to_degree_2n_minus_1(void **state)
{
    (void)state;
    for (int count = 1; count <= ELSTAR_MAX_POINTS; count++)
        assert_exact(ELSTAR_GAUSS, count, 2 * count - 1);
}

static void lobatto_rules_are_exact_to_degree_2n_minus_3(void **state)
{
    (void)state;
    assert_exact(ELSTAR_GAUSS_LOBATTO, 1, 1);
    for (int count = 2; count <= ELSTAR_MAX_POINTS; count++)
        assert_exact(ELSTAR_GAUSS_LOBATTO, count, 2 * count - 3);
}

static void points_ascend_as_in_the_reference(void **state)
{
    (void)state;
    for (elstar_rule rule = ELSTAR_GAUSS; rule <= ELSTAR_UNIFORM; rule++)
        for (int count = 2; count <= ELSTAR_MAX_POINTS; count++) {
            double points[ELSTAR_MAX_POINTS];
            long double expected[ELSTAR_MAX_POINTS], weights[ELSTAR_MAX_POINTS];
            reference_rule(rule, count, expected, weights);
            assert_ok(elstar_rule_evaluate(rule, count, points, NULL));
            for (int i = 0; i < count; i++)
                assert_near(points[i], (double)expected[i], 5e-16);
            if (rule != ELSTAR_GAUSS)
                assert_true(points[0] == -1 && points[count - 1] == 1);
        }
}

static void a_bad_rule_is_refused(void **state)
{
    (void)state;
    double points[2];
    assert_fails(elstar_rule_evaluate(ELSTAR_GAUSS, 0, points, NULL), ELSTAR_ERROR_ARGUMENT);
    assert_fails(elstar_rule_evaluate(ELSTAR_GAUSS, 2, NULL, NULL), ELSTAR_ERROR_ARGUMENT);
    assert_fails(elstar_rule_evaluate((elstar_rule)77, 2, points, NULL), ELSTAR_ERROR_ARGUMENT);
}

static void the_version_has_three_numbers(void **state)
{
    (void)state;
    regex_t pattern;
    assert_int_equal(regcomp(&pattern, "^[0-9]+\\.[0-9]+\\.[0-9]+$", REG_EXTENDED | REG_NOSUB), 0);
    const int mismatch = regexec(&pattern, elstar_version(), 0, NULL, 0);
    regfree(&pattern);
    assert_that(!mismatch, "the version is %s", elstar_version());
}

static void *fail_in_another_way(void *status)
{
    *(elstar_status *)status = elstar_vector_fill(NULL, 0);
    return NULL;
}

static void a_message_lasts_until_its_thread_fails_again(void **state)
{
    (void)state;
    double points[2];
    assert_fails(elstar_rule_evaluate(ELSTAR_GAUSS, -3, points, NULL), ELSTAR_ERROR_ARGUMENT);
    const char *message = test_format("%s", elstar_error_message());

    pthread_t thread;
    elstar_status status = ELSTAR_OK;
    assert_int_equal(pthread_create(&thread, NULL, fail_in_another_way, &status), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_int_equal(status, ELSTAR_ERROR_ARGUMENT);
    assert_ok(elstar_rule_evaluate(ELSTAR_GAUSS, 2, points, NULL));

    elstar_runtime_destroy(NULL);
    elstar_partition_destroy(NULL);
    elstar_layout_destroy(NULL);
    elstar_vector_destroy(NULL);
    elstar_mirror_destroy(NULL);
    elstar_restriction_destroy(NULL);
    elstar_basis_destroy(NULL);
    elstar_qfunction_destroy(NULL);
    elstar_operator_destroy(NULL);
    assert_string_equal(elstar_error_message(), message);
}

int main(void)
{
    TEST(gauss_rules_are_exact_to_degree_2n_minus_1);
    TEST(lobatto_rules_are_exact_to_degree_2n_minus_3);
    TEST(points_ascend_as_in_the_reference);
    TEST(a_bad_rule_is_refused);
    TEST(the_version_has_three_numbers);
    TEST(a_message_lasts_until_its_thread_fails_again);
    return test_run();
}
