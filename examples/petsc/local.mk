# They solve the problem of the embedding examples. tests/manual/programs.sh runs them.
if HAVE_PETSC
noinst_PROGRAMS += examples/petsc/shell
examples_petsc_shell_SOURCES = examples/petsc/shell.c
examples_petsc_shell_CPPFLAGS = $(EMBEDDING_CPPFLAGS) $(PETSC_CFLAGS)
examples_petsc_shell_CFLAGS = $(SOURCE_CFLAGS)
examples_petsc_shell_LDADD = $(EMBEDDING_LIBS) $(PETSC_LIBS)
examples_petsc_shell_LDFLAGS = -no-install

noinst_PROGRAMS += examples/petsc/assembled
examples_petsc_assembled_SOURCES = examples/petsc/assembled.c
examples_petsc_assembled_CPPFLAGS = $(EMBEDDING_CPPFLAGS) $(PETSC_CFLAGS)
examples_petsc_assembled_CFLAGS = $(SOURCE_CFLAGS)
examples_petsc_assembled_LDADD = $(EMBEDDING_LIBS) $(PETSC_LIBS)
examples_petsc_assembled_LDFLAGS = -no-install
endif
