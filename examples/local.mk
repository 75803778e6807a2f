# The programs see the public headers only. Their qfunctions are embedded from their folders,
# which compilers do not report as dependencies, so each program names its embedded headers.
PROGRAM_CPPFLAGS = $(AM_CPPFLAGS) -include config.h -I$(srcdir)/examples/programs
PROGRAM_LIBS = examples/libcommon.la libelstar.la

noinst_LTLIBRARIES += examples/libcommon.la
examples_libcommon_la_SOURCES = \
    examples/programs/common/balance.c examples/programs/common/balance.h \
    examples/programs/common/collection.c examples/programs/common/collection.h \
    examples/programs/common/conditions.c examples/programs/common/conditions.h \
    examples/programs/common/expression.c examples/programs/common/expression.h \
    examples/programs/common/expression_parse.c \
    examples/programs/common/expression_steps.h \
    examples/programs/common/files.c examples/programs/common/files.h \
    examples/programs/common/flags.c examples/programs/common/flags.h \
    examples/programs/common/formulation.c examples/programs/common/formulation.h \
    examples/programs/common/geometry.h \
    examples/programs/common/groups.c examples/programs/common/groups.h \
    examples/programs/common/memory.c examples/programs/common/memory.h \
    examples/programs/common/mesh_flags.c examples/programs/common/mesh_flags.h \
    examples/programs/common/nodes.c examples/programs/common/nodes.h \
    examples/programs/common/program.c examples/programs/common/program.h \
    examples/programs/common/quadrature.c examples/programs/common/quadrature.h \
    examples/programs/common/ranks.c examples/programs/common/ranks.h \
    examples/programs/common/report.c examples/programs/common/report.h \
    examples/programs/common/run.c examples/programs/common/run.h \
    examples/programs/common/solver.c examples/programs/common/solver.h \
    examples/programs/common/source.c examples/programs/common/source.h \
    examples/programs/common/study.c examples/programs/common/study.h \
    examples/programs/common/study_report.c examples/programs/common/study_solve.c
examples_libcommon_la_CPPFLAGS = $(PROGRAM_CPPFLAGS)
examples_libcommon_la_CFLAGS = $(SOURCE_CFLAGS)
$(examples_libcommon_la_OBJECTS): examples/programs/common/geometry.h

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

include examples/programs/bench/local.mk
include examples/programs/elasticity/local.mk
include examples/programs/euler/local.mk
include examples/programs/info/local.mk
include examples/programs/poisson/local.mk
