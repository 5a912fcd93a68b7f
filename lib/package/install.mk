# `make install`, `make uninstall` and `make dist`.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
INCLUDEDIR ?= $(PREFIX)/include
LIBDIR ?= $(PREFIX)/lib
MANDIR ?= $(PREFIX)/share/man

HEADERS := $(wildcard include/symdim/*.h)
TO_BIN = "$(DESTDIR)$(BINDIR)"
TO_INCLUDE = "$(DESTDIR)$(INCLUDEDIR)/symdim"
TO_LIB = "$(DESTDIR)$(LIBDIR)"
TO_MAN = "$(DESTDIR)$(MANDIR)/man1"
TO_PKGCONFIG = $(TO_LIB)/pkgconfig
TO_CMAKE = $(TO_LIB)/cmake/symdim

# Windows looks for a library beside the program, and macOS only where the program says.
SHAREDDIR = $(if $(IMPORT_LIBRARY),$(BINDIR),$(LIBDIR))
TO_SHARED = "$(DESTDIR)$(SHAREDDIR)"
RPATH_macos = -Wl,-rpath,"$${libdir}"
RPATH = $(RPATH_$(SYSTEM))

# $(call install_template,NAME,FOLDER) fills in lib/package/NAME.in and installs it.
FILLED_IN := VERSION PREFIX LIBDIR INCLUDEDIR SHAREDDIR SHARED LOAD_NAME IMPORT_LIBRARY LIBS RPATH
install_template = sed $(foreach name,$(FILLED_IN),-e 's|@$(name)@|$($(name))|') \
	lib/package/$(1).in >$(2)/$(1) && chmod 644 $(2)/$(1)

.PHONY: install uninstall dist

install: all
	$(call say,COPY,to $(DESTDIR)$(PREFIX))
	install -d $(TO_BIN) $(TO_INCLUDE) $(TO_MAN) $(TO_PKGCONFIG) $(TO_CMAKE)
	install -m 755 $(BUILD)/symdim$(EXE) $(TO_BIN)
	install -m 644 symdim/symdim.1 $(TO_MAN)
	install -m 644 $(HEADERS) $(TO_INCLUDE)
	install -m 644 $(addprefix $(BUILD)/,libsymdim.a $(IMPORT_LIBRARY)) $(TO_LIB)
	install -m 755 $(BUILD)/$(SHARED) $(TO_SHARED)
ifdef SONAME
	ln -sf $(SHARED) $(TO_LIB)/$(SONAME)
	ln -sf $(SONAME) $(TO_LIB)/$(LINK_NAME)
endif
	$(call install_template,symdim.pc,$(TO_PKGCONFIG))
	$(call install_template,symdim-config.cmake,$(TO_CMAKE))
	$(call install_template,symdim-config-version.cmake,$(TO_CMAKE))

uninstall:
	$(call say,RM,from $(DESTDIR)$(PREFIX))
	rm -f $(TO_BIN)/symdim$(EXE) $(TO_SHARED)/$(SHARED) $(TO_MAN)/symdim.1 $(TO_PKGCONFIG)/symdim.pc
	rm -f $(addprefix $(TO_INCLUDE)/,$(notdir $(HEADERS)))
	rm -f $(addprefix $(TO_LIB)/,libsymdim.a $(IMPORT_LIBRARY) $(LINK_NAME) $(SONAME))
	rm -f $(TO_CMAKE)/symdim-config.cmake $(TO_CMAKE)/symdim-config-version.cmake
	rmdir $(TO_INCLUDE) $(TO_CMAKE) 2>/dev/null || true

dist:
	$(call say,TAR,$(BUILD)/symdim-$(VERSION).tar.gz)
	mkdir -p $(BUILD)
	tar -czf $(BUILD)/symdim-$(VERSION).tar.gz --transform 's|^|symdim-$(VERSION)/|S' \
		--sort=name --owner=0 --group=0 --numeric-owner --exclude=__pycache__ \
		$(wildcard Makefile CMakeLists.txt README.md pyproject.toml include lib symdim test docs)
