solver_tests = tests/solver/cg tests/solver/chebyshev tests/solver/multigrid \
    tests/solver/contrasts tests/solver/scales tests/solver/transfer \
    tests/solver/maps
solver_tests += tests/solver/krylov
solver_tests += tests/solver/newton tests/solver/stepper tests/solver/eigen
solver_tests += tests/solver/sparse tests/solver/hierarchy tests/solver/strategy tests/solver/hard
solver_tests += tests/solver/lu
check_PROGRAMS += $(solver_tests)
TESTS += $(solver_tests)

check_LTLIBRARIES += tests/solver/liblaplacian.la
tests_solver_liblaplacian_la_SOURCES = tests/solver/laplacian.c tests/solver/laplacian.h \
    tests/solver/laplacian_qfunction.h
tests_solver_liblaplacian_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_solver_liblaplacian_la_CFLAGS = $(TEST_CFLAGS)

tests_solver_cg_SOURCES = tests/solver/cg.c
tests_solver_cg_CPPFLAGS = $(TEST_CPPFLAGS)
tests_solver_cg_CFLAGS = $(TEST_CFLAGS)
tests_solver_cg_LDADD = $(TEST_LIBS)
tests_solver_cg_LDFLAGS = $(TEST_LINKING)

tests_solver_krylov_SOURCES = tests/solver/krylov.c
tests_solver_krylov_CPPFLAGS = $(TEST_CPPFLAGS)
tests_solver_krylov_CFLAGS = $(TEST_CFLAGS)
tests_solver_krylov_LDADD = $(TEST_LIBS)
tests_solver_krylov_LDFLAGS = $(TEST_LINKING)

tests_solver_chebyshev_SOURCES = tests/solver/chebyshev.c
tests_solver_chebyshev_CPPFLAGS = $(TEST_CPPFLAGS)
tests_solver_chebyshev_CFLAGS = $(TEST_CFLAGS)
tests_solver_chebyshev_LDADD = tests/solver/liblaplacian.la $(TEST_LIBS)
tests_solver_chebyshev_LDFLAGS = $(TEST_LINKING)

tests_solver_multigrid_SOURCES = tests/solver/multigrid.c
tests_solver_multigrid_CPPFLAGS = $(TEST_CPPFLAGS)
tests_solver_multigrid_CFLAGS = $(TEST_CFLAGS)
tests_solver_multigrid_LDADD = tests/solver/liblaplacian.la $(TEST_LIBS)
tests_solver_multigrid_LDFLAGS = $(TEST_LINKING)

tests_solver_transfer_SOURCES = tests/solver/transfer.c
tests_solver_transfer_CPPFLAGS = $(TEST_CPPFLAGS)
tests_solver_transfer_CFLAGS = $(TEST_CFLAGS)
tests_solver_transfer_LDADD = tests/solver/liblaplacian.la $(TEST_LIBS)
tests_solver_transfer_LDFLAGS = $(TEST_LINKING)

tests_solver_scales_SOURCES = tests/solver/scales.c
tests_solver_scales_CPPFLAGS = $(TEST_CPPFLAGS)
tests_solver_scales_CFLAGS = $(TEST_CFLAGS)
tests_solver_scales_LDADD = $(TEST_LIBS)
tests_solver_scales_LDFLAGS = $(TEST_LINKING)

tests_solver_contrasts_SOURCES = tests/solver/contrasts.c
tests_solver_contrasts_CPPFLAGS = $(TEST_CPPFLAGS) $(TEST_CHOLMOD)
tests_solver_contrasts_CFLAGS = $(TEST_CFLAGS)
tests_solver_contrasts_LDADD = $(PROGRAM_TEST_LIBS)
tests_solver_contrasts_LDFLAGS = $(TEST_LINKING)

tests_solver_maps_SOURCES = tests/solver/maps.c
tests_solver_maps_CPPFLAGS = $(TEST_CPPFLAGS)
tests_solver_maps_CFLAGS = $(TEST_CFLAGS)
tests_solver_maps_LDADD = tests/solver/liblaplacian.la $(TEST_LIBS)
tests_solver_maps_LDFLAGS = $(TEST_LINKING)

check_LTLIBRARIES += tests/solver/libsheet.la
tests_solver_libsheet_la_SOURCES = tests/solver/sheet.c tests/solver/sheet.h \
    tests/solver/sheet_qfunctions.h
tests_solver_libsheet_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_solver_libsheet_la_CFLAGS = $(TEST_CFLAGS)
$(tests_solver_libsheet_la_OBJECTS): tests/solver/sheet_qfunctions.h

tests_solver_sparse_SOURCES = tests/solver/sparse.c
tests_solver_sparse_CPPFLAGS = $(TEST_CPPFLAGS) $(TEST_CHOLMOD)
tests_solver_sparse_CFLAGS = $(TEST_CFLAGS)
tests_solver_sparse_LDADD = tests/solver/libsheet.la $(TEST_LIBS)
tests_solver_sparse_LDFLAGS = $(TEST_LINKING)

tests_solver_lu_SOURCES = tests/solver/lu.c tests/solver/lu_qfunction.h
tests_solver_lu_CPPFLAGS = $(LIBRARY_CPPFLAGS) -I$(srcdir)/tests $(TEST_CHOLMOD)
tests_solver_lu_CFLAGS = $(TEST_CFLAGS)
tests_solver_lu_LDADD = tests/solver/libsheet.la tests/libsupport.la libcore.la $(CMOCKA_LIBS)
tests_solver_lu_LDFLAGS = $(TEST_LINKING)
$(tests_solver_lu_OBJECTS): tests/solver/lu_qfunction.h

tests_solver_hierarchy_SOURCES = tests/solver/hierarchy.c
tests_solver_hierarchy_CPPFLAGS = $(TEST_CPPFLAGS) $(TEST_CHOLMOD)
tests_solver_hierarchy_CFLAGS = $(TEST_CFLAGS)
tests_solver_hierarchy_LDADD = tests/solver/libsheet.la $(TEST_LIBS)
tests_solver_hierarchy_LDFLAGS = $(TEST_LINKING)

tests_solver_strategy_SOURCES = tests/solver/strategy.c
tests_solver_strategy_CPPFLAGS = $(TEST_CPPFLAGS) $(TEST_CHOLMOD)
tests_solver_strategy_CFLAGS = $(TEST_CFLAGS)
tests_solver_strategy_LDADD = tests/solver/libsheet.la $(TEST_LIBS)
tests_solver_strategy_LDFLAGS = $(TEST_LINKING)

tests_solver_hard_SOURCES = tests/solver/hard.c
tests_solver_hard_CPPFLAGS = $(TEST_CPPFLAGS) $(TEST_CHOLMOD)
tests_solver_hard_CFLAGS = $(TEST_CFLAGS)
tests_solver_hard_LDADD = $(PROGRAM_TEST_LIBS)
tests_solver_hard_LDFLAGS = $(TEST_LINKING)

check_LTLIBRARIES += tests/solver/librod.la
tests_solver_librod_la_SOURCES = tests/solver/rod.c tests/solver/rod.h
tests_solver_librod_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_solver_librod_la_CFLAGS = $(TEST_CFLAGS)

tests_solver_newton_SOURCES = tests/solver/newton.c
tests_solver_newton_CPPFLAGS = $(TEST_CPPFLAGS)
tests_solver_newton_CFLAGS = $(TEST_CFLAGS)
tests_solver_newton_LDADD = tests/solver/librod.la $(TEST_LIBS)
tests_solver_newton_LDFLAGS = $(TEST_LINKING)

tests_solver_stepper_SOURCES = tests/solver/stepper.c
tests_solver_stepper_CPPFLAGS = $(TEST_CPPFLAGS)
tests_solver_stepper_CFLAGS = $(TEST_CFLAGS)
tests_solver_stepper_LDADD = tests/solver/librod.la $(TEST_LIBS)
tests_solver_stepper_LDFLAGS = $(TEST_LINKING)

tests_solver_eigen_SOURCES = tests/solver/eigen.c
tests_solver_eigen_CPPFLAGS = $(TEST_CPPFLAGS)
tests_solver_eigen_CFLAGS = $(TEST_CFLAGS)
tests_solver_eigen_LDADD = tests/solver/librod.la $(TEST_LIBS)
tests_solver_eigen_LDFLAGS = $(TEST_LINKING)
