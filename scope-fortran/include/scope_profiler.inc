#if 0
Macros that note where a Fortran region is written. They need the preprocessor and the module
scope_profiler.

  SCOPE_BEGIN(name)          statements that time what lies between them
  SCOPE_END(name)
  SCOPE_GUARD(guard)         declares a guard
  SCOPE_REGION(guard, name)  times the rest of the procedure or block that declares the guard
  SCOPE_PROCEDURE()          both in one line after the declarations, named after the procedure
  SCOPE_PROCEDURE_AS(name)   the same with a name

With SCOPE_OFF defined they compile to nothing. None is called SP_anything, which would rewrite
the calls of a program in upper case. The expansions are terse because they count towards the
length of the line.
#endif
#ifndef SCOPE_PROFILER_INC
#define SCOPE_PROFILER_INC

#ifdef SCOPE_OFF
#define SCOPE_BEGIN(name) continue
#define SCOPE_END(name) continue
#define SCOPE_GUARD(guard)
#define SCOPE_REGION(guard,name) continue
#define SCOPE_PROCEDURE()
#define SCOPE_PROCEDURE_AS(name)
#else
#define SCOPE_BEGIN(name) call sp_begin_at(name,__FILE__,__LINE__)
#define SCOPE_END(name) call sp_end_at(name,__FILE__,__LINE__)
#define SCOPE_GUARD(guard) type(sp_scope) :: guard
#define SCOPE_REGION(guard,name) call guard%begin(name,__FILE__,__LINE__)
#define SCOPE_PROCEDURE() type(sp_scope)::sp_g_;call sp_g_%begin_here(sp_here(),__FILE__,__LINE__)
#define SCOPE_PROCEDURE_AS(name) type(sp_scope)::sp_g_;call sp_g_%begin(name,__FILE__,__LINE__)
#endif

#endif
