libcore_la_SOURCES += \
    src/machine/allotment.c src/machine/allotment.h \
    src/machine/calibration.c src/machine/calibration.h \
    src/machine/cpu.c src/machine/cpu.h \
    src/machine/cuda.h \
    src/machine/cuda_target.c src/machine/cuda_target.h \
    src/machine/device.c src/machine/device.h \
    src/machine/engine.c src/machine/engine.h \
    src/machine/idle.c src/machine/idle.h \
    src/machine/pinned.c src/machine/pinned.h \
    src/machine/shares.c \
    src/machine/startup.c src/machine/startup.h \
    src/machine/survey.c src/machine/survey.h

if HAVE_CUDA
libcore_la_SOURCES += \
    src/machine/cuda.c src/machine/cuda_driver.h src/machine/cuda_nvrtc.c \
    src/machine/cuda_stamp.c
else
libcore_la_SOURCES += src/machine/cuda_absent.c
endif

# The library looks for it in elstar/ beside itself, and in the build tree right beside itself.
helperdir = $(pkglibdir)
helper_PROGRAMS = elstar-calibrate
elstar_calibrate_SOURCES = src/machine/calibrate_main.c
if HAVE_CUDA
elstar_calibrate_SOURCES += src/machine/calibrate_cuda.c
endif
elstar_calibrate_CPPFLAGS = $(LIBRARY_CPPFLAGS)
elstar_calibrate_CFLAGS = $(SOURCE_CFLAGS)
elstar_calibrate_LDADD = $(STARPU_LIBS)

all-local: elstar-calibrate$(EXEEXT) libelstar.la
	$(AM_V_at)cp -f elstar-calibrate$(EXEEXT) .libs/
