/* Found only under a JIT source root. It has no guard but the pragma. */
#pragma once

CEED_QFUNCTION_HELPER CeedScalar coupling(int row, int column)
{
    return 1 + row + 3 * column * column;
}
