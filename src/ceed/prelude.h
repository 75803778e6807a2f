/* The macros that libCEED leaves to a backend. Compiled at run time, before its <ceed/types.h>. */
#define CEED_RUNNING_JIT_PASS 1
#define CEED_QFUNCTION(name) static inline int name
#define CEED_QFUNCTION_HELPER static inline
#ifdef __CUDACC_RTC__
#define CEED_Q_VLA 1
#define CeedPragmaSIMD
#endif
