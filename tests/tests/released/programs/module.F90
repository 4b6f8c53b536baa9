! Every name of the module scope_profiler, with every keyword and every kind of argument.
! BRIDGE adds what the standalone module lacks.
#ifdef BRIDGE
#include "scope_profiler.inc"
#endif
program released
   use, intrinsic :: iso_fortran_env, only: int32, int64, output_unit, real32, real64
   use scope_profiler
   implicit none
   character(len=200) :: message
   integer :: id, status
   type(sp_region_stats) :: stats

   if (any([SP_OK, SP_ERR_INACTIVE, SP_ERR_NO_CLOCK, SP_ERR_NO_MEMORY, SP_ERR_IO, SP_ERR_UNMATCHED_END, &
            SP_ERR_OPEN_SCOPES, SP_ERR_INVALID_ARGUMENT, SP_ERR_DEPTH] /= [0, 1, 2, 3, 4, 5, 6, 7, 8])) error stop 1
   if (SP_MAX_NAME /= 128 .or. SP_MAX_DEPTH /= 64) error stop 2
   stats = sp_region_stats(calls=1_int64, total_ns=2_int64, min_ns=3_int64, max_ns=4_int64)
   if (kind(sp_now_ns()) /= int64 .or. kind(stats%total_ns) /= int64) error stop 3

   call by_keyword()
   call by_position()
   call without_options()
contains
   subroutine by_keyword()
      call sp_init(prefix="run", rank=0, stat=status, errmsg=message)
      id = sp_region(name="a", file="a.f90", line=1, stat=status, errmsg=message)
      call sp_reset(stat=status, errmsg=message)
      call sp_begin(id=id, stat=status, errmsg=message)
      call sp_end(id=id, stat=status, errmsg=message)
      call sp_begin_name(name="a", stat=status, errmsg=message)
      call sp_end_name(name="a", stat=status, errmsg=message)
      call sp_get_region_stats(id=id, stats=stats, stat=status, errmsg=message)
      if (sp_num_calls(id=id) /= 2_int64 .or. stats%calls /= 2) error stop 4
#ifdef BRIDGE
      call sp_begin_at(name="b", file="a.f90", line=2)
      call sp_end_at(name="b", file="a.f90", line=3)
      call sp_declare_scalars(names=["x"], stat=status, errmsg=message)
      call sp_declare_paths(paths=["a"], with_defaults=.true., stat=status, errmsg=message)
      call sp_frame_begin(step=1_int32, stat=status, errmsg=message)
      call sp_frame_end(stat=status, errmsg=message)
      call sp_frame_begin(step=2_int64, stat=status, errmsg=message)
      call sp_frame_set(name="x", value=1_int32, stat=status, errmsg=message)
      call sp_frame_set(name="x", value=1_int64, stat=status, errmsg=message)
      call sp_frame_set(name="x", value=1.0_real32, stat=status, errmsg=message)
      call sp_frame_set(name="x", value=1.0_real64, stat=status, errmsg=message)
      call sp_frame_set_elapsed(name="wall_step", stat=status, errmsg=message)
      call sp_frame_set_heap(model_bytes=1_int32, secondary_bytes=1_int32, stat=status, errmsg=message)
      call sp_frame_set_heap(model_bytes=1_int32, secondary_bytes=1_int64, stat=status, errmsg=message)
      call sp_frame_set_heap(model_bytes=1_int64, secondary_bytes=1_int32, stat=status, errmsg=message)
      call sp_frame_set_heap(model_bytes=1_int64, secondary_bytes=1_int64, stat=status, errmsg=message)
      call sp_record_time(path="c", seconds=1.0_real32, stat=status, errmsg=message)
      call sp_record_time(path="c", seconds=1.0_real64, stat=status, errmsg=message)
      call sp_assign_time(path="c", seconds=1.0_real32, stat=status, errmsg=message)
      call sp_assign_time(path="c", seconds=1.0_real64, stat=status, errmsg=message)
      call sp_frame_end()
      call sp_print_report(title="t", ascii=.true., sort_by_time=.true., exclusive=.true., &
                           denominator="wall_step", unit=output_unit, stat=status, errmsg=message)
      call guards()
#endif
      call sp_flush(stat=status, errmsg=message)
      call sp_finalize(stat=status, errmsg=message)
      if (status /= SP_OK .or. sp_is_active()) error stop 5
   end subroutine by_keyword

   subroutine by_position()
      call sp_init("run", 0, status, message)
      id = sp_region("a", "a.f90", 1, status, message)
      call sp_reset(status, message)
      call sp_begin(id, status, message)
      call sp_end(id, status, message)
      call sp_begin_name("a", status, message)
      call sp_end_name("a", status, message)
      call sp_get_region_stats(id, stats, status, message)
#ifdef BRIDGE
      call sp_declare_scalars(["x"], status, message)
      call sp_declare_paths(["a"], .true., status, message)
      call sp_frame_begin(1, status, message)
      call sp_frame_set("x", 1.0, status, message)
      call sp_frame_set_elapsed("wall_step", status, message)
      call sp_frame_set_heap(1, 1, status, message)
      call sp_record_time("c", 1.0, status, message)
      call sp_assign_time("c", 1.0, status, message)
      call sp_frame_end(status, message)
      call sp_print_report("t", .true., .true., .true., "wall_step", output_unit, status, message)
#endif
      call sp_flush(status, message)
      call sp_finalize(status, message)
      if (status /= SP_OK .or. stats%calls /= 2) error stop 6
   end subroutine by_position

   subroutine without_options()
      call sp_init("run")
      id = sp_region("a")
      call sp_reset()
      call sp_begin(id)
      call sp_end(id)
      call sp_begin_name("a")
      call sp_end_name("a")
      call sp_get_region_stats(id, stats)
#ifdef BRIDGE
      call sp_declare_scalars(["x"])
      call sp_declare_paths(["a"])
      call sp_frame_begin(1)
      call sp_frame_set("x", 1.0)
      call sp_frame_set_elapsed("wall_step")
      call sp_frame_set_heap(1, 1)
      call sp_record_time("c", 1.0)
      call sp_assign_time("c", 1.0)
      call sp_frame_end()
      call sp_print_report()
#endif
      call sp_flush()
      call sp_finalize()
      if (stats%calls /= 2) error stop 7
   end subroutine without_options

#ifdef BRIDGE
   subroutine guards()
      type(sp_scope) :: guard, copy
      SCOPE_GUARD(declared)
      SCOPE_REGION(declared, "region")
      SCOPE_BEGIN("pair")
      SCOPE_END("pair")
      call guard%begin(id=id)
      call guard%begin("a")
      call guard%begin(name="a", file="a.f90", line=4)
      copy = guard
      call guard%end()
   end subroutine guards
#endif
end program released
