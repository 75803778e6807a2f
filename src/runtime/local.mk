libcore_la_SOURCES += \
    src/runtime/allotment.c src/runtime/allotment.h \
    src/runtime/backing.c src/runtime/backing.h \
    src/runtime/buffer.c src/runtime/buffer.h \
    src/runtime/calibration.c src/runtime/calibration.h \
    src/runtime/codelet.c \
    src/runtime/cpu.c src/runtime/cpu.h \
    src/runtime/cuda.h \
    src/runtime/cuda_target.c src/runtime/cuda_target.h \
    src/runtime/device.c src/runtime/device.h \
    src/runtime/engine.c src/runtime/engine.h \
    src/runtime/idle.c src/runtime/idle.h \
    src/runtime/message.c src/runtime/message.h \
    src/runtime/outcome.c src/runtime/outcome.h \
    src/runtime/post.h \
    src/runtime/record.c src/runtime/record.h \
    src/runtime/buffer_access.c \
    src/runtime/codelet.h \
    src/runtime/flight.c src/runtime/flight.h \
    src/runtime/group.c src/runtime/group.h \
    src/runtime/history.c src/runtime/history.h \
    src/runtime/queue.c src/runtime/queue.h \
    src/runtime/work.c \
    src/runtime/record_write.c \
    src/runtime/runtime.c src/runtime/runtime.h \
    src/runtime/sending.c src/runtime/sending.h \
    src/runtime/shares.c \
    src/runtime/startup.c src/runtime/startup.h \
    src/runtime/survey.c src/runtime/survey.h \
    src/runtime/task.c src/runtime/task.h \
    src/runtime/tree.c src/runtime/tree.h \
    src/runtime/work.h

if HAVE_CUDA
libcore_la_SOURCES += \
    src/runtime/cuda.c src/runtime/cuda_driver.h src/runtime/cuda_nvrtc.c \
    src/runtime/cuda_record.c src/runtime/cuda_copy.c
else
libcore_la_SOURCES += src/runtime/cuda_absent.c
endif

pkginclude_HEADERS += include/elstar/team.h
if HAVE_MPI
pkginclude_HEADERS += include/elstar/mpi.h
libcore_la_SOURCES += src/base/wire_mpi.c src/base/wire_mpi.h src/runtime/post_mpi.c
else
libcore_la_SOURCES += src/base/wire_absent.c src/runtime/post_absent.c
endif

# The library looks for it in elstar/ beside itself, and in the build tree right beside itself.
helperdir = $(pkglibdir)
helper_PROGRAMS = elstar-calibrate
elstar_calibrate_SOURCES = src/runtime/calibrate_main.c
if HAVE_CUDA
elstar_calibrate_SOURCES += src/runtime/calibrate_cuda.c
endif
elstar_calibrate_CPPFLAGS = $(LIBRARY_CPPFLAGS)
elstar_calibrate_CFLAGS = $(SOURCE_CFLAGS)
elstar_calibrate_LDADD = $(STARPU_LIBS)

all-local: elstar-calibrate$(EXEEXT) libelstar.la
	$(AM_V_at)cp -f elstar-calibrate$(EXEEXT) .libs/
libcore_la_SOURCES += src/runtime/label.h
