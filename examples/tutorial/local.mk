# The programs of docs/tutorial.md. tests/manual/programs.sh runs them.
TUTORIAL_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/examples/tutorial

noinst_PROGRAMS += examples/tutorial/helmholtz
examples_tutorial_helmholtz_SOURCES = examples/tutorial/helmholtz.c examples/tutorial/check.h \
    examples/tutorial/helmholtz_physics.h
examples_tutorial_helmholtz_CPPFLAGS = $(TUTORIAL_CPPFLAGS)
examples_tutorial_helmholtz_CFLAGS = $(SOURCE_CFLAGS)
examples_tutorial_helmholtz_LDADD = libelstar.la
examples_tutorial_helmholtz_LDFLAGS = -no-install
$(examples_tutorial_helmholtz_OBJECTS): examples/tutorial/helmholtz_physics.h

noinst_PROGRAMS += examples/tutorial/beam
examples_tutorial_beam_SOURCES = examples/tutorial/beam.c examples/tutorial/check.h \
    examples/tutorial/beam_physics.h
examples_tutorial_beam_CPPFLAGS = $(TUTORIAL_CPPFLAGS)
examples_tutorial_beam_CFLAGS = $(SOURCE_CFLAGS)
examples_tutorial_beam_LDADD = libelstar.la
examples_tutorial_beam_LDFLAGS = -no-install
$(examples_tutorial_beam_OBJECTS): examples/tutorial/beam_physics.h

noinst_PROGRAMS += examples/tutorial/burgers
examples_tutorial_burgers_SOURCES = examples/tutorial/burgers.c examples/tutorial/check.h \
    examples/tutorial/burgers_physics.h
examples_tutorial_burgers_CPPFLAGS = $(TUTORIAL_CPPFLAGS)
examples_tutorial_burgers_CFLAGS = $(SOURCE_CFLAGS)
examples_tutorial_burgers_LDADD = libelstar.la
examples_tutorial_burgers_LDFLAGS = -no-install
$(examples_tutorial_burgers_OBJECTS): examples/tutorial/burgers_physics.h
