# After `scripts/install PREFIX`:   PKG_CONFIG_PATH=PREFIX/lib/pkgconfig make
# SCOPE=scope-static links the archive. series_mpi needs `scripts/install --mpi`.
SCOPE = scope
FC = gfortran
MPIFC = mpif90
FFLAGS = -O2
CFLAGS = -O2
VPATH = ../programs

all: series_fortran series_c series_instrumented

scope_profiler.o: $(shell pkg-config --variable=fortran_module $(SCOPE))
	$(FC) $(FFLAGS) -c $< -o $@

series_fortran: series.f90 scope_profiler.o
	$(FC) $(FFLAGS) $^ $(shell pkg-config --cflags --libs $(SCOPE)) -o $@

series_c: series.c
	$(CC) $(CFLAGS) $^ $(shell pkg-config --cflags --libs $(SCOPE)) -lm -o $@

# Run it with SCOPE_START=1.
series_instrumented: FFLAGS += $(shell pkg-config --variable=instrument_flags $(SCOPE))
series_instrumented: series_plain.f90
	$(FC) $(FFLAGS) $^ $(shell pkg-config --libs $(SCOPE)) -o $@

series_mpi: series_mpi.F90
	$(MPIFC) $(FFLAGS) $^ $(shell pkg-config --cflags --libs scope-mpi) -o $@

.PHONY: all
