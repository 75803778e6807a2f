# `make reference` writes the interface reference, from the headers, into reference/.
.PHONY: reference
if HAVE_DOXYGEN
reference:
	$(AM_V_GEN)rm -rf reference && cd $(srcdir) && \
	    REFERENCE='$(abs_builddir)/reference' VERSION='$(VERSION)' AWK='$(AWK)' $(DOXYGEN) docs/Doxyfile
	@echo 'Open $(abs_builddir)/reference/index.html'
else
reference:
	@echo 'The reference needs Doxygen. Install the package doxygen and run configure again.' >&2
	@exit 1
endif

mostlyclean-local:
	rm -rf reference
