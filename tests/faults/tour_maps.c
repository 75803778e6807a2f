/* The tour of numbers and linear maps, on an operator whose rows sum to `total`. */
#include "faults/tour.h"

static elstar_number *tour_number(elstar_runtime *runtime, double value)
{
    elstar_number *number = NULL;
    CALL(elstar_number_create, NEEDED(runtime), value, NEEDED(&number));
    KEEP(elstar_number_destroy, number);
    return number;
}

static void assert_number(elstar_number *number, double expected)
{
    double value = 0;
    CALL(elstar_number_read, NEEDED(number), NEEDED(&value));
    assert_near(value, expected, 1e-12);
}

void tour_numbers(elstar_runtime *runtime, elstar_layout *layout, int length)
{
    elstar_number *a = tour_number(runtime, 1), *b = tour_number(runtime, 0);
    elstar_number *result = tour_number(runtime, 0);
    elstar_vector *x = tour_vector(layout, 3), *y = tour_vector(layout, 2);
    CALL(elstar_number_write, NEEDED(b), 4);
    CALL(elstar_number_compute, ELSTAR_DIVIDE, NEEDED(a), NEEDED(b), NEEDED(result));
    assert_number(result, 0.25);
    CALL(elstar_vector_dots, NOT_NEGATIVE(1), NEEDED((elstar_vector *[]){NEEDED(x)}),
         NEEDED((elstar_vector *[]){NEEDED(y)}), NEEDED((elstar_number *[]){NEEDED(result)}));
    assert_number(result, 6 * length);
    CALL_AFTER(FILL(y, 2), elstar_vector_update, (elstar_factor){8, a, b}, NEEDED(x),
               (elstar_factor){.constant = 1}, NEEDED(y));
    assert_sum(y, 8 * length);
}

elstar_map *tour_keep_map(elstar_map *map)
{
    KEEP(elstar_map_destroy, map);
    return map;
}

static elstar_status copy(void *data, elstar_vector *x, elstar_vector *y)
{
    (void)data;
    return elstar_vector_copy(x, y);
}

void tour_maps(elstar_operator *op, int length, double total, double trace)
{
    elstar_map *of_op = NULL, *twice = NULL, *identity = NULL, *sum = NULL;
    elstar_layout *layout = NULL;
    CALL(elstar_map_from_operator, NEEDED(op), NEEDED(&of_op));
    CALL(elstar_map_layout, NEEDED(of_op), NEEDED(&layout));
    elstar_vector *x = tour_vector(layout, 1), *y = tour_vector(layout, 0);
    elstar_vector *ones = tour_vector(layout, 1), *twos = tour_vector(layout, 2);
    CALL(elstar_map_from_diagonal, NEEDED(twos), NEEDED(&twice));
    CALL(elstar_map_from_callback,
         OPTIONS(elstar_callback_options, .layout = NEEDED(layout), .apply = NEEDED(copy),
                 .diagonal = ones),
         NEEDED(&identity));
    elstar_map *terms[] = {tour_keep_map(of_op), tour_keep_map(twice), tour_keep_map(identity)};
    CALL(elstar_map_from_sum, POSITIVE(3), (const double[]){1, 1, 3}, NEEDED(terms), NEEDED(&sum));
    tour_keep_map(sum);
    CALL(elstar_map_apply, NEEDED(sum), NEEDED(x), NEEDED(y));
    assert_sum(y, total + 5 * length);
    CALL(elstar_map_diagonal, NEEDED(sum), NEEDED(y));
    assert_sum(y, trace + 5 * length);
}
