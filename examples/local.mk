# The programs see the public headers only. Their qfunctions are embedded from $(srcdir)/examples,
# which compilers do not report as dependencies, so each program names its embedded headers.
PROGRAM_CPPFLAGS = $(AM_CPPFLAGS) -include config.h -I$(srcdir)/examples
PROGRAM_LIBS = examples/libcommon.la libelstar.la

noinst_LTLIBRARIES += examples/libcommon.la
examples_libcommon_la_SOURCES = \
    examples/common/choices.c examples/common/choices.h \
    examples/common/coefficient.c examples/common/coefficient.h \
    examples/common/expression.c examples/common/expression.h \
    examples/common/expression_parse.c examples/common/expression_steps.h \
    examples/common/files.c examples/common/files.h \
    examples/common/flags.c examples/common/flags.h \
    examples/common/geometry.h \
    examples/common/hierarchy.c examples/common/hierarchy.h \
    examples/common/memory.c examples/common/memory.h \
    examples/common/mesh_flags.c examples/common/mesh_flags.h \
    examples/common/nodes.c examples/common/nodes.h \
    examples/common/program.c examples/common/program.h \
    examples/common/quadrature.c examples/common/quadrature.h \
    examples/common/ranks.c examples/common/ranks.h \
    examples/common/report.c examples/common/report.h \
    examples/common/run.c examples/common/run.h \
    examples/common/sample_qfunction.h \
    examples/common/solver.c examples/common/solver.h \
    examples/common/source.c examples/common/source.h \
    examples/common/tally.c examples/common/tally.h \
    examples/common/terms.c examples/common/terms.h
examples_libcommon_la_CPPFLAGS = $(PROGRAM_CPPFLAGS)
examples_libcommon_la_CFLAGS = $(SOURCE_CFLAGS)
$(examples_libcommon_la_OBJECTS): examples/common/geometry.h examples/common/sample_qfunction.h

bin_PROGRAMS += examples/elstar-poisson
POISSON_EMBEDDED = examples/poisson/load_qfunction.h examples/poisson/norms_qfunction.h \
    examples/poisson/operator_qfunctions.h examples/poisson/survey.h
examples_elstar_poisson_SOURCES = $(POISSON_EMBEDDED) examples/poisson/main.c \
    examples/poisson/datum.c examples/poisson/datum.h \
    examples/poisson/dirichlet.c examples/poisson/dirichlet.h \
    examples/poisson/floating.c examples/poisson/floating.h \
    examples/poisson/hinges.c examples/poisson/hinges.h \
    examples/poisson/load.c examples/poisson/load.h \
    examples/poisson/model.c examples/poisson/model.h \
    examples/poisson/norms.c examples/poisson/norms.h \
    examples/poisson/operator.c examples/poisson/operator.h \
    examples/poisson/problem.c examples/poisson/problem.h \
    examples/poisson/solution.c examples/poisson/solution.h \
    examples/poisson/units.c examples/poisson/units.h
examples_elstar_poisson_CPPFLAGS = $(PROGRAM_CPPFLAGS)
examples_elstar_poisson_CFLAGS = $(SOURCE_CFLAGS)
examples_elstar_poisson_LDADD = $(PROGRAM_LIBS)
$(examples_elstar_poisson_OBJECTS): $(POISSON_EMBEDDED)

noinst_PROGRAMS += examples/membrane/membrane
examples_membrane_membrane_SOURCES = examples/membrane/main.c examples/membrane/physics.h
examples_membrane_membrane_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/examples
examples_membrane_membrane_CFLAGS = $(SOURCE_CFLAGS)
examples_membrane_membrane_LDADD = libelstar.la

noinst_PROGRAMS += examples/newton/newton
examples_newton_newton_SOURCES = examples/newton/main.c \
    examples/newton/physics.h
examples_newton_newton_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/examples
examples_newton_newton_CFLAGS = $(SOURCE_CFLAGS)
examples_newton_newton_LDADD = libelstar.la
$(examples_newton_newton_OBJECTS): examples/newton/physics.h

noinst_PROGRAMS += examples/shallow_water/shallow_water
examples_shallow_water_shallow_water_SOURCES = examples/shallow_water/main.c \
    examples/shallow_water/physics.h
examples_shallow_water_shallow_water_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/examples
examples_shallow_water_shallow_water_CFLAGS = $(SOURCE_CFLAGS)
examples_shallow_water_shallow_water_LDADD = libelstar.la
$(examples_shallow_water_shallow_water_OBJECTS): examples/shallow_water/physics.h

include examples/bench/local.mk
include examples/elasticity/local.mk
include examples/euler/local.mk
include examples/info/local.mk
