# The programs of docs/forms.md. tests/manual/programs.sh runs them.

noinst_PROGRAMS += examples/forms/heat
examples_forms_heat_SOURCES = examples/forms/heat.c
examples_forms_heat_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/examples
examples_forms_heat_CFLAGS = $(SOURCE_CFLAGS)
examples_forms_heat_LDADD = libelstar.la
examples_forms_heat_LDFLAGS = -no-install

noinst_PROGRAMS += examples/forms/stokes
examples_forms_stokes_SOURCES = examples/forms/stokes.c
examples_forms_stokes_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/examples
examples_forms_stokes_CFLAGS = $(SOURCE_CFLAGS)
examples_forms_stokes_LDADD = libelstar.la
examples_forms_stokes_LDFLAGS = -no-install

noinst_PROGRAMS += examples/forms/rubber
examples_forms_rubber_SOURCES = examples/forms/rubber.c
examples_forms_rubber_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/examples
examples_forms_rubber_CFLAGS = $(SOURCE_CFLAGS)
examples_forms_rubber_LDADD = libelstar.la
examples_forms_rubber_LDFLAGS = -no-install
