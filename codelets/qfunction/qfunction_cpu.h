/* Makes a qfunction's source a function that the library can call. Compiled at run time. */
ELSTAR_DECLARE_CALL(0);

int elstar_qfunction_entry(void *context, int n, const elstar_scalar *const *in,
                           elstar_scalar *const *out)
{
    return elstar_call_0(context, n, in, out);
}
