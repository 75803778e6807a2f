/* Lagrange polynomials in one variable. */
#include "base/lagrange.h"

void lagrange_evaluate(int node_count, const double *nodes, int point_count, const double *points,
                       double *values, double *derivatives)
{
    for (int q = 0; q < point_count; q++)
        for (int i = 0; i < node_count; i++) {
            long double value = 1, slope = 0;
            for (int j = 0; j < node_count; j++) {
                if (j == i)
                    continue;
                const long double gap = (long double)nodes[i] - nodes[j];
                const long double distance = (long double)points[q] - nodes[j];
                slope = (slope * distance + value) / gap;
                value *= distance / gap;
            }
            values[q * node_count + i] = (double)value;
            if (derivatives)
                derivatives[q * node_count + i] = (double)slope;
        }
}
