# After `scripts/install PREFIX` and `pip install scope-profiler meson ninja`:
#   PKG_CONFIG_PATH=PREFIX/lib/pkgconfig make && python driver.py
FC = gfortran
MODULE = $(shell pkg-config --variable=fortran_module scope)

# f2py gets the module as an object, so that it does not try to wrap it.
native: kernels.f90 scope_profiler.o
	FC=$(FC) python -m numpy.f2py -c $^ -m $@ --backend meson -I$(CURDIR) --dep scope

scope_profiler.o: $(MODULE)
	$(FC) -O2 -fPIC -c $< -o $@

.PHONY: native
