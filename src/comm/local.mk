libcore_la_SOURCES += \
    src/comm/communicator.h \
    src/comm/team.c src/comm/team.h \
    src/comm/team_file.c src/comm/team_file.h \
    src/comm/transport.h

pkginclude_HEADERS += include/elstar/team.h
if HAVE_MPI
pkginclude_HEADERS += include/elstar/mpi.h
libcore_la_SOURCES += \
    src/comm/communicator_mpi.c src/comm/communicator_mpi.h src/comm/transport_mpi.c
else
libcore_la_SOURCES += src/comm/communicator_absent.c src/comm/transport_absent.c
endif
